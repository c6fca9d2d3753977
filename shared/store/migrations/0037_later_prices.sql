-- A row for each call whose market's price is taken at a time fixed when it is made. Figures are
-- of the side that the call favours. This takes over from price_moves, whose rows are kept.
CREATE TABLE later_prices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    forecaster TEXT,            -- a forecast has this and seq; a real purchase has a source
    seq INTEGER,
    source TEXT REFERENCES holding_sources ON DELETE CASCADE,
    play_money INTEGER NOT NULL,
    venue TEXT NOT NULL,
    market_id TEXT,             -- null if a history file gave only the question
    question TEXT,
    outcome TEXT NOT NULL,
    book TEXT,
    backs INTEGER NOT NULL,
    claim TEXT NOT NULL,
    event TEXT NOT NULL,
    topics TEXT NOT NULL,
    made_at TEXT NOT NULL,
    due_at TEXT NOT NULL,
    gap REAL,                   -- the forecast less the price
    price REAL,
    cost REAL NOT NULL,
    shares REAL NOT NULL,       -- its weight; 0 if it does not count
    variance REAL NOT NULL,     -- expected of its event's move
    begins TEXT,                -- its event's first claim, if it is among the calls that began it
    read_from TEXT,             -- quote, history, payout, late or void; null until it is read
    worth REAL,                 -- the later price
    try_at TEXT NOT NULL        -- when to read it next
);
CREATE INDEX later_prices_by_claim ON later_prices (claim);
CREATE INDEX later_prices_by_event ON later_prices (event);
CREATE INDEX later_prices_by_seq ON later_prices (seq);
CREATE INDEX later_prices_by_forecaster ON later_prices (forecaster, due_at);
CREATE INDEX later_prices_by_source ON later_prices (source) WHERE source IS NOT NULL;
CREATE INDEX later_prices_unread ON later_prices (venue, try_at) WHERE read_from IS NULL;
CREATE INDEX later_prices_that_count ON later_prices (
    source, forecaster, play_money, begins, shares, cost, variance, worth, read_from, due_at
) WHERE shares > 0;
