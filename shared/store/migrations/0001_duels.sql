-- `turns` and `verdicts` are a contract with outside queries, and may already exist in a file
-- that another duel program wrote. Anything more about a duel goes in a table of its own.
CREATE TABLE IF NOT EXISTS turns (
    duel_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('bull', 'bear')),
    market_id TEXT NOT NULL,
    champion_outcome_idx INTEGER NOT NULL DEFAULT 0,
    probability REAL NOT NULL,
    confidence REAL NOT NULL,
    reasoning TEXT NOT NULL,
    message_to_peer TEXT NOT NULL,
    is_final INTEGER NOT NULL CHECK (is_final IN (0, 1)),
    produced_at TEXT NOT NULL,
    bull_outcome TEXT,
    bear_outcome TEXT,
    inserted_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    PRIMARY KEY (duel_id, round)
);

CREATE TABLE IF NOT EXISTS verdicts (
    duel_id TEXT NOT NULL PRIMARY KEY,
    market_id TEXT NOT NULL,
    winner TEXT NOT NULL CHECK (winner IN ('bull', 'bear', 'inconclusive')),
    confidence REAL NOT NULL,
    reasoning TEXT NOT NULL,
    suggested_lean TEXT NOT NULL,
    recommended_position TEXT NOT NULL,
    produced_at TEXT NOT NULL,
    inserted_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);
CREATE INDEX IF NOT EXISTS verdicts_by_market ON verdicts (market_id, produced_at);

CREATE TABLE duels (
    duel_id TEXT NOT NULL PRIMARY KEY,
    request_id TEXT NOT NULL,  -- the envelope that last started or resumed it
    market_id TEXT NOT NULL,
    market TEXT NOT NULL,      -- JSON, frozen at the start
    framing TEXT NOT NULL,     -- JSON
    models TEXT NOT NULL,      -- JSON
    turns INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'done', 'failed', 'cancelled')),
    error TEXT,
    waiting TEXT,
    attempt INTEGER NOT NULL,
    asked_at TEXT NOT NULL,    -- when the steps now outstanding were requested
    started_at TEXT NOT NULL,
    ended_at TEXT
);
CREATE INDEX duels_by_status ON duels (status, asked_at);
CREATE INDEX duels_by_start ON duels (started_at);

-- Each turn and verdict exactly as its author signed it.
CREATE TABLE signed_steps (
    duel_id TEXT NOT NULL REFERENCES duels,
    step TEXT NOT NULL,        -- a round's number, or 'verdict'
    signer TEXT NOT NULL,
    model TEXT NOT NULL,
    prompt_sha256 TEXT,        -- null for the baseline
    sealed BLOB NOT NULL,
    PRIMARY KEY (duel_id, step)
);

CREATE TABLE assessments (
    duel_id TEXT NOT NULL PRIMARY KEY REFERENCES duels,
    assessment TEXT NOT NULL,  -- JSON: the judge's probability against the price
    quote TEXT                 -- JSON: the market at the verdict, if it could be read
);

CREATE TABLE model_calls (
    call_id TEXT NOT NULL PRIMARY KEY,
    agent TEXT NOT NULL,
    duel_id TEXT,
    step TEXT,
    model TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('reserved', 'ok', 'invalid', 'refused', 'lost')),
    input_tokens INTEGER,      -- null unless the provider reported them
    output_tokens INTEGER,
    charged_tokens INTEGER NOT NULL,
    cost_micro_usd INTEGER,    -- null if the model is unpriced
    error TEXT,
    raw_reply TEXT,            -- kept when it could not be used
    reserved_at TEXT NOT NULL,
    ends_by TEXT NOT NULL
);
CREATE INDEX model_calls_by_duel ON model_calls (duel_id);
CREATE INDEX model_calls_by_time
    ON model_calls (reserved_at, status, cost_micro_usd, charged_tokens);
CREATE INDEX model_calls_open ON model_calls (ends_by) WHERE status = 'reserved';
