DROP VIEW scored_forecasts;

ALTER TABLE forecasts ADD COLUMN contract TEXT;     -- if the outcome is also a market of its own
ALTER TABLE forecasts ADD COLUMN untradable TEXT;   -- why, if it could not be traded
CREATE INDEX forecasts_by_contract ON forecasts (COALESCE(contract, market_id));

-- Each market's latest result. The chain keeps the earlier ones.
CREATE TABLE latest_resolutions (
    market_id TEXT NOT NULL PRIMARY KEY ON CONFLICT REPLACE,
    seq INTEGER NOT NULL,
    result TEXT NOT NULL,
    winner TEXT,
    closed_at TEXT,
    is_self_reported INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO latest_resolutions SELECT *, 0 FROM resolutions;
DROP TABLE resolutions;
ALTER TABLE latest_resolutions RENAME TO resolutions;

-- What the result at `seq` says of each outcome that was forecast or bet on.
CREATE TABLE payouts (
    seq INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    result TEXT NOT NULL,
    per_share REAL,
    closed_at TEXT,
    PRIMARY KEY (seq, outcome)
) WITHOUT ROWID;

-- Every forecast, with what has become of its outcome. `result` is null until something has.
-- `counts_as` is the market under which its contract was first debated.
CREATE VIEW forecast_results AS
SELECT forecasts.*,
    COALESCE(payouts.result, NULLIF(resolutions.result, 'pending')) AS result,
    COALESCE(payouts.per_share = 1, forecasts.outcome = winner) AS happened,
    is_self_reported,
    was_open AND forecasts.seq < resolutions.seq
        AND COALESCE(made_at < COALESCE(payouts.closed_at, resolutions.closed_at), 1) AS was_in_time,
    COALESCE((SELECT earliest.market_id FROM forecasts AS earliest
              WHERE COALESCE(earliest.contract, earliest.market_id)
                  = COALESCE(forecasts.contract, forecasts.market_id) AND earliest.mode = 'live'
              ORDER BY earliest.seq LIMIT 1), forecasts.market_id) AS counts_as
FROM forecasts LEFT JOIN resolutions USING (market_id)
    LEFT JOIN payouts ON payouts.seq = resolutions.seq AND payouts.outcome = forecasts.outcome;

-- The one definition of which forecasts count. Of those with one `counts_as`, use the first.
CREATE VIEW scored_forecasts AS
SELECT * FROM forecast_results
WHERE mode = 'live' AND result = 'resolved' AND was_in_time
    AND (untradable IS NULL OR is_self_reported);

-- Money is in micro-dollars.
CREATE TABLE settled_positions (
    duel_id TEXT NOT NULL PRIMARY KEY,
    book TEXT NOT NULL CHECK (book IN ('paper', 'shadow')),
    market_id TEXT NOT NULL,
    event_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    backs INTEGER NOT NULL,     -- 0 if it is against the outcome
    cost INTEGER NOT NULL,
    payout INTEGER NOT NULL,    -- if it wins
    worth INTEGER NOT NULL,     -- its mark while open, and then what came back
    status TEXT NOT NULL CHECK (status IN ('open', 'won', 'lost', 'split', 'void', 'sold')),
    priced_by TEXT NOT NULL,
    opened_at TEXT NOT NULL,
    sold_for INTEGER,
    contract TEXT,              -- the two-sided market that it is a side of, if any
    is_first_side INTEGER,
    pool_shares TEXT            -- JSON, by outcome
);
INSERT INTO settled_positions
SELECT *, IIF(status = 'sold', worth, NULL), NULL, NULL, NULL FROM positions;
DROP TABLE positions;
ALTER TABLE settled_positions RENAME TO positions;
CREATE INDEX positions_by_market ON positions (market_id, status);
CREATE INDEX positions_by_contract ON positions (contract, status);
UPDATE positions SET status = 'split'
WHERE status = 'void' AND market_id IN (SELECT market_id FROM resolutions WHERE result = 'split');

ALTER TABLE followed_markets ADD COLUMN venue TEXT AS (json_extract(market, '$.venue'));
-- It is read once in this many rounds.
ALTER TABLE followed_markets ADD COLUMN spacing INTEGER NOT NULL DEFAULT 1;
-- JSON: the venue's id for each outcome that was debated, which outlasts a change of name.
ALTER TABLE followed_markets ADD COLUMN outcome_ids TEXT NOT NULL DEFAULT '{}';
-- When its present result was first read.
ALTER TABLE followed_markets ADD COLUMN ended_seen_at TEXT;
CREATE INDEX followed_by_venue ON followed_markets (venue, checked_at, spacing);

-- Results that were read only once are read again, so that they too follow the venue.
INSERT OR IGNORE INTO followed_markets (market_id, market, checked_at)
SELECT market_id, market, '1970-01-01T00:00:00.000Z' FROM duels
WHERE mode = 'live' AND market_id IN (SELECT market_id FROM resolutions WHERE NOT is_self_reported);
