DROP VIEW scored_forecasts;
DROP VIEW forecast_results;

-- A row for each outcome of each forecast.
CREATE TABLE forecast_outcomes (
    seq INTEGER NOT NULL,
    id TEXT NOT NULL,
    mode TEXT NOT NULL,
    forecaster TEXT NOT NULL,
    prompt_sha256 TEXT,
    market_id TEXT NOT NULL,
    event TEXT NOT NULL,        -- the venue's, or else the market
    topics TEXT NOT NULL,       -- of its question, with commas between
    category TEXT,
    made_at TEXT NOT NULL,
    was_open INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    contract TEXT,              -- if the outcome is also a market of its own
    ends_at TEXT,
    untradable TEXT,            -- why, if it could not be traded
    price REAL,
    cost_to_back REAL,
    cost_to_oppose REAL,
    blend REAL,
    final REAL NOT NULL,
    named TEXT NOT NULL,        -- JSON: every probability, by its name
    can_earn_trust INTEGER AS (
        mode = 'live' AND was_open AND untradable IS NULL AND forecaster != 'baseline'
        AND price IS NOT NULL AND COALESCE(cost_to_back, cost_to_oppose) IS NOT NULL
        AND COALESCE(ends_at > made_at, 0)
        -- Nobody else can vouch for the results of these.
        AND market_id != 'example'
        AND market_id NOT GLOB 'question:*' AND market_id NOT GLOB 'file:*'
    ) STORED,
    UNIQUE (id, outcome)
);

-- An older entry has no payable prices, event or end. Its duel's last quote gives them, if that
-- had a real price on both sides.
INSERT INTO forecast_outcomes
SELECT seq, forecasts.id, forecasts.mode,
    COALESCE((SELECT group_concat(value, ' + ')
              FROM (SELECT DISTINCT value FROM json_each(duels.models) ORDER BY value)), model),
    prompt_sha256, forecasts.market_id, COALESCE(json_extract(quote, '$.event_id'), forecasts.market_id),
    topics_of(json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.question')),
    category, made_at, was_open, outcome, contract, json_extract(quote, '$.closes_at'), untradable, price,
    json_extract(quoted.value, '$.cost_to_back'), json_extract(quoted.value, '$.cost_to_oppose'),
    blend, judge,
    json_patch('{}', json_object('judge', judge, 'bull_opening', bull_opening,
                                 'bear_opening', bear_opening, 'mine', forecasts.mine))
FROM forecasts JOIN record USING (seq)
    LEFT JOIN duels ON duels.duel_id = forecasts.id
    LEFT JOIN assessments ON assessments.duel_id = forecasts.id
    LEFT JOIN json_each(quote, '$.outcomes') AS quoted
        ON json_extract(quoted.value, '$.name') = json_extract(framing, '$.bull_outcome')
        AND json_extract(quoted.value, '$.cost_to_back') IS NOT NULL
        AND json_extract(quoted.value, '$.cost_to_oppose') IS NOT NULL
        AND COALESCE(json_extract(quoted.value, '$.spread'), 0) <= 0.1
ORDER BY seq;

CREATE TABLE outcome_moves (
    forecast_seq INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    days INTEGER NOT NULL,
    price REAL NOT NULL,
    PRIMARY KEY (forecast_seq, outcome, days)
);
INSERT INTO outcome_moves
SELECT seq, outcome, days, price_moves.price FROM price_moves JOIN forecasts ON seq = forecast_seq;

DROP TABLE forecasts;
DROP TABLE price_moves;
ALTER TABLE forecast_outcomes RENAME TO forecasts;
ALTER TABLE outcome_moves RENAME TO price_moves;
CREATE INDEX forecasts_by_seq ON forecasts (seq);
CREATE INDEX forecasts_by_market ON forecasts (market_id);
CREATE INDEX forecasts_by_contract ON forecasts (COALESCE(contract, market_id), mode, seq, market_id);
CREATE INDEX forecasts_that_bet ON forecasts (forecaster, ends_at) WHERE can_earn_trust;

ALTER TABLE resolutions ADD COLUMN read_at TEXT;

-- What a share of each side of a forecast outcome last sold for, until it has a result.
CREATE TABLE marks (
    market_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    backed REAL,
    opposed REAL,
    PRIMARY KEY (market_id, outcome)
) WITHOUT ROWID;

-- Every forecast, with what has become of its outcome. `result` is null until something has.
-- `counts_as` is the market under which its contract was first debated.
CREATE VIEW forecast_results AS
SELECT forecasts.*, forecasts.rowid AS row,
    COALESCE(payouts.result, NULLIF(resolutions.result, 'pending')) AS result,
    COALESCE(payouts.per_share = 1, forecasts.outcome = winner) AS happened,
    per_share,
    COALESCE(read_at, payouts.closed_at, resolutions.closed_at, ends_at, made_at) AS read_at,
    is_self_reported,
    was_open AND forecasts.seq < resolutions.seq
        AND COALESCE(made_at < COALESCE(payouts.closed_at, resolutions.closed_at), 1) AS was_in_time,
    COALESCE((SELECT earliest.market_id FROM forecasts AS earliest
              WHERE COALESCE(earliest.contract, earliest.market_id)
                  = COALESCE(forecasts.contract, forecasts.market_id) AND earliest.mode = 'live'
              ORDER BY earliest.seq LIMIT 1), forecasts.market_id) AS counts_as,
    -- The same for one bet, whichever of its names it was forecast under.
    COALESCE(contract, market_id || IIF(forecasts.outcome = 'yes', '', ' ' || forecasts.outcome)) AS claim
FROM forecasts LEFT JOIN resolutions USING (market_id)
    LEFT JOIN payouts ON payouts.seq = resolutions.seq AND payouts.outcome = forecasts.outcome;

-- The one definition of which forecasts are scored. Of those with one `counts_as`, use the first.
CREATE VIEW scored_forecasts AS
SELECT * FROM forecast_results
WHERE mode = 'live' AND result = 'resolved' AND was_in_time
    AND (untradable IS NULL OR is_self_reported);

-- The forecasts that the wealth test looks at, with what a share of each side is worth: what it
-- paid, or else its last selling price. Both are null where the stake was returned.
CREATE VIEW calls AS
SELECT forecast_results.*,
    CASE result WHEN 'void' THEN NULL WHEN 'resolved' THEN happened
        WHEN 'split' THEN COALESCE(per_share, 0.5)
        ELSE MAX(COALESCE(backed, 1 - cost_to_oppose, 0), 0) END AS backed_worth,
    CASE result WHEN 'void' THEN NULL WHEN 'resolved' THEN 1 - happened
        WHEN 'split' THEN 1 - COALESCE(per_share, 0.5)
        ELSE MAX(COALESCE(opposed, 1 - cost_to_back, 0), 0) END AS opposed_worth
FROM forecast_results LEFT JOIN marks USING (market_id, outcome)
WHERE can_earn_trust AND (result IS NULL OR was_in_time);
