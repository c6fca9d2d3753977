-- A contract, and one on another venue that is or may be the same. Each pair is stored once.
CREATE TABLE matches (
    market_id TEXT NOT NULL,
    other_id TEXT NOT NULL,
    state TEXT NOT NULL,        -- game, proposed, confirmed or rejected
    body TEXT NOT NULL,         -- JSON: both markets as last read, and how their rules differ
    PRIMARY KEY (market_id, other_id)
);
CREATE INDEX matches_by_other ON matches (other_id);

-- One of the trader's own markets can be picked again, so an event is not unique.
CREATE TABLE picks (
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
    is_mine INTEGER NOT NULL DEFAULT 0
);
INSERT INTO picks SELECT *, 0 FROM autopilot_picks;
DROP TABLE autopilot_picks;
ALTER TABLE picks RENAME TO autopilot_picks;
CREATE INDEX autopilot_picks_by_event ON autopilot_picks (event, forecaster);
CREATE INDEX autopilot_picks_by_time ON autopilot_picks (picked_at);
CREATE INDEX autopilot_picks_pending ON autopilot_picks (picked_at) WHERE status = 'pending';
