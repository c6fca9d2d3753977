-- Each event that the autopilot chose for a forecaster. It is stored before its duel is asked for.
CREATE TABLE autopilot_picks (
    duel_id TEXT NOT NULL PRIMARY KEY,
    forecaster TEXT NOT NULL,
    event TEXT NOT NULL,        -- the venue's, or else the market
    markets TEXT NOT NULL,      -- JSON: the ids of those of its markets that passed the filters
    question TEXT NOT NULL,
    reason TEXT NOT NULL,
    ends_at TEXT,
    picked_at TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('pending', 'done', 'dropped')),
    trouble TEXT,
    UNIQUE (event, forecaster)
);
CREATE INDEX autopilot_picks_by_time ON autopilot_picks (picked_at);
CREATE INDEX autopilot_picks_pending ON autopilot_picks (picked_at) WHERE status = 'pending';

-- A venue, forecaster or formula that is resting. Its row goes when it has worked again.
CREATE TABLE autopilot_pauses (
    part TEXT NOT NULL PRIMARY KEY,
    code TEXT NOT NULL,
    reason TEXT NOT NULL,
    since TEXT NOT NULL,
    tries INTEGER NOT NULL,
    retry_at TEXT NOT NULL
);

CREATE TABLE autopilot_listings (
    venue TEXT NOT NULL PRIMARY KEY,
    listed_at TEXT NOT NULL,
    listed INTEGER NOT NULL,
    events INTEGER NOT NULL     -- that passed the filters
);
