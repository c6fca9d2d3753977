-- What the scheduler last saw of each side that is held or watched.
CREATE TABLE followed_sides (
    key TEXT NOT NULL PRIMARY KEY,
    side TEXT NOT NULL          -- JSON
);

-- The rules of those sides as last read, apart because they are long and seldom change.
CREATE TABLE followed_rules (
    key TEXT NOT NULL PRIMARY KEY REFERENCES followed_sides ON DELETE CASCADE,
    release TEXT NOT NULL,      -- that read them, since another may put them together differently
    rules TEXT NOT NULL
);

-- The real moves of the last month, one row for each alert.
CREATE TABLE moves (
    id TEXT NOT NULL PRIMARY KEY,
    made_at TEXT NOT NULL,
    move TEXT NOT NULL          -- JSON
);
CREATE INDEX moves_by_time ON moves (made_at);

-- How the contracts of an event in which several are held bear on each other.
CREATE TABLE held_events (
    event_id TEXT NOT NULL PRIMARY KEY,
    shape TEXT NOT NULL         -- JSON
);
