-- A row for each specialist that a duel asks, fixed when the duel begins.
CREATE TABLE notes (
    duel_id TEXT NOT NULL REFERENCES duels,
    specialist TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('due', 'done', 'skipped')),
    note TEXT NOT NULL,         -- JSON
    sealed BLOB,                -- as its specialist signed it
    PRIMARY KEY (duel_id, specialist)
);

CREATE TABLE scans (
    scan_id TEXT NOT NULL PRIMARY KEY,
    recipe TEXT NOT NULL,       -- a hash of its filters and models, by which it is resumed
    about TEXT NOT NULL,
    budget_micro_usd INTEGER NOT NULL,
    budget_tokens INTEGER NOT NULL,
    started_at TEXT NOT NULL
);
ALTER TABLE duels ADD COLUMN scan_id TEXT;
CREATE INDEX duels_by_scan ON duels (scan_id) WHERE scan_id IS NOT NULL;

CREATE TABLE watches (market_id TEXT NOT NULL PRIMARY KEY, watch TEXT NOT NULL, webhook TEXT);

-- An outbox: a row stays until its webhook has taken it, or has been given up on.
CREATE TABLE alerts (
    id TEXT NOT NULL PRIMARY KEY,
    market_id TEXT NOT NULL,
    body TEXT NOT NULL,         -- JSON
    webhook TEXT,
    tries INTEGER NOT NULL DEFAULT 0,
    due_at TEXT,                -- null once it needs no more tries
    trouble TEXT
);
CREATE INDEX alerts_due ON alerts (due_at) WHERE due_at IS NOT NULL;
