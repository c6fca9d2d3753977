-- Where the trader's own positions came from: their hand, a file or a followed account.
CREATE TABLE holding_sources (
    name TEXT NOT NULL PRIMARY KEY,
    account TEXT,               -- JSON, if it is followed
    read_at TEXT NOT NULL,
    trouble TEXT,               -- why the last attempt to read it failed
    skipped TEXT NOT NULL,      -- JSON: each row that could not be used, and why
    notes TEXT NOT NULL         -- JSON
);

-- None of this reaches the record or a prompt.
CREATE TABLE holdings (
    source TEXT NOT NULL REFERENCES holding_sources ON DELETE CASCADE,
    market_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    backs INTEGER NOT NULL,     -- 0 if it is against the outcome
    contract TEXT,              -- the two-sided market that it is a side of, if any
    is_first_side INTEGER,
    book TEXT,                  -- the venue's id for the side, which outlasts a change of name
    shares INTEGER NOT NULL,    -- in millionths, as the cost is
    cost INTEGER,               -- null if it was not given
    market TEXT NOT NULL,       -- JSON, as last read
    quote TEXT NOT NULL,        -- JSON: what it would sell for
    margins TEXT NOT NULL,      -- JSON: the mesh's at that time, so that every reader advises alike
    trouble TEXT,               -- why the last attempt to price it failed
    PRIMARY KEY (source, market_id, outcome, backs)
);
CREATE INDEX holdings_by_market ON holdings (market_id);

ALTER TABLE positions ADD COLUMN sold_by TEXT;
