-- While a chain `is_pruned`, its new rows are marked as prunable. No earlier row ever is.
ALTER TABLE collider_state ADD COLUMN is_pruned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE collider_runs ADD COLUMN is_prunable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE collider_throws ADD COLUMN is_prunable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE collider_seen_games ADD COLUMN is_prunable INTEGER NOT NULL DEFAULT 0;
CREATE INDEX collider_runs_prunable ON collider_runs (seq, ts) WHERE is_prunable;
CREATE INDEX collider_throws_prunable ON collider_throws (seq, game_id, is_open, ts)
    WHERE is_prunable;
CREATE INDEX collider_seen_games_prunable ON collider_seen_games (seen_at) WHERE is_prunable;

-- What the pruned rows of each session added up to.
CREATE TABLE collider_pruned (
    session_id TEXT NOT NULL PRIMARY KEY,
    chain TEXT NOT NULL,
    throws INTEGER NOT NULL DEFAULT 0,
    games_seen INTEGER NOT NULL DEFAULT 0,
    games_settled INTEGER NOT NULL DEFAULT 0,
    pnl_e8 INTEGER NOT NULL DEFAULT 0,
    flows TEXT NOT NULL DEFAULT '{}'  -- JSON: base units staked and returned, by asset
);

-- The scores of pruned throws. A row holds the means of its `throws`, and names the last of them.
CREATE TABLE collider_pruned_scores (
    throw_seq INTEGER PRIMARY KEY,
    chain TEXT NOT NULL,
    game_id TEXT NOT NULL,
    ts TEXT NOT NULL,
    throws INTEGER NOT NULL,
    games INTEGER,              -- how many games it stands for; if null, its game_id counts
    headline REAL,
    outcome REAL,
    value REAL,
    game REAL,
    temporal REAL,
    candidate_brier REAL
);
