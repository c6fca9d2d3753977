-- `chain` is 'practice' or an outside chain's name, so that their figures never mix.
CREATE TABLE collider_state (
    chain TEXT NOT NULL PRIMARY KEY,
    control TEXT NOT NULL,      -- JSON: paused or live, target and session
    sighting TEXT NOT NULL,     -- JSON: the latest eligibility, candidates and balances
    overlay TEXT,               -- JSON
    candidate_set TEXT,         -- JSON
    faucet_user TEXT,           -- the address that this chain's faucet has paid
    seen_at TEXT NOT NULL
);

CREATE TABLE collider_runs (
    seq INTEGER PRIMARY KEY,
    chain TEXT NOT NULL,
    ts TEXT NOT NULL,
    ends_cycle INTEGER NOT NULL,  -- a cycle has a row for each game that it examines
    entry TEXT NOT NULL           -- JSON
);
CREATE INDEX collider_runs_by_chain ON collider_runs (chain, seq);

-- A row is written before its throw is sent, so no stake can go uncounted.
CREATE TABLE collider_throws (
    seq INTEGER PRIMARY KEY,
    decision_id TEXT NOT NULL UNIQUE,
    chain TEXT NOT NULL,
    session_id TEXT NOT NULL,
    game_id TEXT NOT NULL,
    map_name TEXT NOT NULL,
    user TEXT NOT NULL,
    asset TEXT NOT NULL,
    amount TEXT NOT NULL,
    value_e8 INTEGER NOT NULL,
    controls TEXT NOT NULL,     -- JSON
    data_commit TEXT NOT NULL UNIQUE,
    fate TEXT NOT NULL CHECK (fate IN ('dry-run', 'unknown', 'accepted', 'refused', 'placed', 'void')),
    fate_detail TEXT,
    is_open INTEGER NOT NULL,   -- until its game has settled, or has closed without it
    throw_id TEXT,
    hole_type INTEGER,
    ts TEXT NOT NULL,
    entry TEXT NOT NULL,        -- JSON: the decision
    result TEXT                 -- JSON: what came of it
);
CREATE INDEX collider_throws_open ON collider_throws (chain) WHERE is_open;
CREATE INDEX collider_throws_by_session ON collider_throws (session_id, fate);
CREATE INDEX collider_throws_by_game ON collider_throws (game_id);
CREATE INDEX collider_throws_by_chain ON collider_throws (chain, seq);

-- Profit belongs to a user in a game, however many throws they made in it.
CREATE TABLE collider_games (
    chain TEXT NOT NULL,
    game_id TEXT NOT NULL,
    user TEXT NOT NULL,
    session_id TEXT NOT NULL,   -- the session in which it settled
    pnl_e8 INTEGER NOT NULL,
    report TEXT NOT NULL,       -- JSON, as the chain sent it
    settled_at TEXT NOT NULL,
    PRIMARY KEY (chain, game_id, user)
);
CREATE INDEX collider_games_by_session ON collider_games (session_id, pnl_e8);

-- Commits, byte for byte: a throw's data_commit is the SHA-256 of one.
CREATE TABLE collider_artifacts (
    cid TEXT NOT NULL PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE,
    content BLOB NOT NULL
);
