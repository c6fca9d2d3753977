ALTER TABLE duels ADD COLUMN mode TEXT NOT NULL DEFAULT 'live';
ALTER TABLE duels ADD COLUMN mine REAL;
ALTER TABLE duels ADD COLUMN is_recorded INTEGER NOT NULL DEFAULT 0;
CREATE INDEX duels_unrecorded ON duels (status) WHERE NOT is_recorded;

-- The chain. Entries are only ever added.
CREATE TABLE record (
    seq INTEGER PRIMARY KEY,
    type TEXT NOT NULL,
    subject TEXT NOT NULL,
    game TEXT,                  -- of a commit or reveal: its chain and game
    hash TEXT NOT NULL,
    signature BLOB NOT NULL,    -- the bookkeeper's
    sealed BLOB NOT NULL,       -- the author's envelope
    UNIQUE (type, subject)
);
CREATE INDEX record_by_game ON record (game, type) WHERE game IS NOT NULL;
CREATE TRIGGER record_is_not_changed BEFORE UPDATE ON record
BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER record_is_not_cut BEFORE DELETE ON record
BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;

-- These two repeat the chain's figures, in a form that can be queried.
CREATE TABLE forecasts (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    mode TEXT NOT NULL,
    market_id TEXT NOT NULL,
    category TEXT,
    outcome TEXT NOT NULL,
    made_at TEXT NOT NULL,
    was_open INTEGER NOT NULL,
    model TEXT NOT NULL,
    prompt_sha256 TEXT,
    judge REAL NOT NULL,
    price REAL,
    blend REAL,
    bull_opening REAL,
    bear_opening REAL,
    mine REAL
);
CREATE INDEX forecasts_by_market ON forecasts (market_id);

CREATE TABLE resolutions (
    market_id TEXT NOT NULL PRIMARY KEY,
    seq INTEGER NOT NULL,
    result TEXT NOT NULL,
    winner TEXT,
    closed_at TEXT,
    is_self_reported INTEGER NOT NULL
) WITHOUT ROWID;

-- The one definition of which forecasts count.
CREATE VIEW scored_forecasts AS
SELECT forecasts.*, outcome = winner AS happened, is_self_reported
FROM forecasts JOIN resolutions USING (market_id)
WHERE mode = 'live' AND result = 'resolved' AND was_open
    AND forecasts.seq < resolutions.seq AND (closed_at IS NULL OR made_at < closed_at);

-- Markets at a venue that have been debated and have not ended.
CREATE TABLE followed_markets (
    market_id TEXT NOT NULL PRIMARY KEY,
    market TEXT NOT NULL,       -- JSON, as last read
    checked_at TEXT NOT NULL,
    closed_seen_at TEXT,
    trouble TEXT
);

CREATE TABLE price_moves (
    forecast_seq INTEGER NOT NULL,
    days INTEGER NOT NULL,
    price REAL NOT NULL,
    PRIMARY KEY (forecast_seq, days)
);

-- As with `turns`, this may already exist, holding another program's real bets.
CREATE TABLE IF NOT EXISTS bets (
    duel_id TEXT NOT NULL PRIMARY KEY,
    market_id TEXT NOT NULL,
    outcome_index INTEGER NOT NULL,
    amount_usdc REAL NOT NULL,
    tx_hash TEXT,
    status TEXT NOT NULL CHECK (status IN ('placed', 'failed', 'skipped')),
    error TEXT,
    timestamp TEXT NOT NULL,
    inserted_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);
ALTER TABLE bets ADD COLUMN paper INTEGER NOT NULL DEFAULT 0;
CREATE INDEX IF NOT EXISTS bets_by_market ON bets (market_id, timestamp);

-- Money is in micro-dollars.
CREATE TABLE positions (
    duel_id TEXT NOT NULL PRIMARY KEY,
    book TEXT NOT NULL CHECK (book IN ('paper', 'shadow')),
    market_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    backs INTEGER NOT NULL,     -- 0 if it is against the outcome
    cost INTEGER NOT NULL,
    payout INTEGER NOT NULL,    -- if it wins
    worth INTEGER NOT NULL,     -- its mark while open, and then what came back
    status TEXT NOT NULL CHECK (status IN ('open', 'won', 'lost', 'void', 'sold')),
    priced_by TEXT NOT NULL,
    opened_at TEXT NOT NULL
);
CREATE INDEX positions_by_market ON positions (market_id, status);

CREATE TABLE book_settings (settings TEXT NOT NULL);
INSERT INTO book_settings VALUES ('{}');

CREATE TABLE rejudgings (
    id TEXT NOT NULL PRIMARY KEY,
    duel_id TEXT NOT NULL,
    sealed BLOB NOT NULL        -- the judge's verdict
);

-- 0: nothing is on the record yet; 1: the commit is; 2: so is the reveal.
ALTER TABLE collider_throws ADD COLUMN recorded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE collider_throws ADD COLUMN reveal_cid TEXT;
CREATE INDEX collider_throws_unrecorded ON collider_throws (chain)
    WHERE recorded < 2 AND fate != 'dry-run';

-- Layer scores are 0 to 1, and the headline 0 to 100.
CREATE TABLE collider_scores (
    throw_seq INTEGER PRIMARY KEY,
    chain TEXT NOT NULL,
    game_id TEXT NOT NULL,
    headline REAL,
    outcome REAL,
    value REAL,
    game REAL,
    temporal REAL,
    candidate_brier REAL,
    reveal_cid TEXT NOT NULL
);
CREATE INDEX collider_scores_by_chain ON collider_scores (chain, throw_seq);
