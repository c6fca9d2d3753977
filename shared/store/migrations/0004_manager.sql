-- The co-manager's. `config` is what may be shown: it holds no key.
CREATE TABLE manager_status (status TEXT NOT NULL);
INSERT INTO manager_status VALUES ('{}');

CREATE TABLE manager_messages (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    message TEXT NOT NULL       -- JSON
);

CREATE TABLE manager_proposals (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    proposal TEXT NOT NULL,     -- JSON
    approval BLOB               -- the operator's envelope, until its outcome is known
);

CREATE TABLE manager_audit (seq INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON manager_audit
BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;
CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON manager_audit
BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;

-- The planner's. A row is written before, or with, the approved change that it describes.
CREATE TABLE collider_changes (
    action_id TEXT NOT NULL,
    is_revert INTEGER NOT NULL,
    snapshot TEXT NOT NULL,     -- JSON
    before TEXT NOT NULL,       -- JSON: only what differs
    after TEXT NOT NULL,
    is_done INTEGER NOT NULL,
    PRIMARY KEY (action_id, is_revert)
);

CREATE TABLE collider_seen_games (
    chain TEXT NOT NULL,
    game_id TEXT NOT NULL,
    is_live INTEGER NOT NULL,
    label TEXT,
    throws INTEGER NOT NULL,
    stake_usd REAL NOT NULL,    -- for display only
    board TEXT,
    scans INTEGER NOT NULL DEFAULT 0,
    candidates INTEGER NOT NULL DEFAULT 0,
    leaders TEXT,               -- JSON: the last search's best, and how many throws it saw
    seen_at TEXT NOT NULL,
    PRIMARY KEY (chain, game_id)
);
CREATE INDEX collider_seen_games_by_time ON collider_seen_games (chain, is_live, seen_at);
CREATE INDEX collider_throws_settled ON collider_throws (chain, seq, game_id, decision_id)
    WHERE result IS NOT NULL;
