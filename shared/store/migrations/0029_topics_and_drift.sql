-- Scoring rule 3 joins questions whatever units their levels are written in.
UPDATE forecasts SET topics = (
    SELECT topics_of(json_extract(CAST(substr(sealed, 97) AS TEXT), '$.payload.question'))
    FROM record WHERE record.seq = forecasts.seq
);

-- How much of each day's listings could not be read.
CREATE TABLE drift (
    day TEXT NOT NULL,          -- in UTC
    venue TEXT NOT NULL,
    formula TEXT NOT NULL,      -- empty for the venue's own records
    read INTEGER NOT NULL,
    failed INTEGER NOT NULL,    -- not parsed, or declined by the formula
    reason TEXT,                -- the commonest, in the latest listing that had any
    PRIMARY KEY (day, venue, formula)
);
