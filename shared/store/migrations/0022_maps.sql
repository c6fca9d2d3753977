-- What simulation has shown of each map.
CREATE TABLE collider_maps (
    map_key TEXT NOT NULL PRIMARY KEY,  -- SHA-256 of the map's content and the engine's hash
    knowledge TEXT NOT NULL,            -- JSON
    learnt_at TEXT NOT NULL
);

-- The newest throws on each map, and whether their games went as they were simulated.
CREATE TABLE collider_attempts (
    decision_id TEXT NOT NULL PRIMARY KEY,
    chain TEXT NOT NULL,
    map_key TEXT NOT NULL,
    stage TEXT NOT NULL,
    throws_seen INTEGER NOT NULL,       -- on the board that was searched
    predicted_mass REAL NOT NULL,
    has_predicted_mass INTEGER,         -- null until the board shows the throw
    was_last INTEGER,                   -- this and the holes are null until the game settles
    hole INTEGER,
    last_hole INTEGER,
    ts TEXT NOT NULL
);
CREATE INDEX collider_attempts_by_map ON collider_attempts (chain, map_key, ts);
