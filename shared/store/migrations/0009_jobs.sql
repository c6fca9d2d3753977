CREATE TABLE jobs (
    job_id TEXT NOT NULL PRIMARY KEY,  -- a scan's is its scan_id
    kind TEXT NOT NULL,
    about TEXT NOT NULL,
    spec TEXT,                         -- JSON; null for a job older than this table
    request_id TEXT NOT NULL,          -- the envelope that last started it
    status TEXT NOT NULL CHECK (status IN ('running', 'stopping', 'done', 'failed', 'stopped')),
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER,
    notices TEXT NOT NULL DEFAULT '[]',
    error TEXT,
    failure_code TEXT,
    started_at TEXT NOT NULL,
    asked_at TEXT NOT NULL,            -- when it was last started
    ended_at TEXT
);
CREATE INDEX jobs_by_time ON jobs (asked_at);

-- What a job works through, in the order of their rowids: a backtest's rows, a re-judging's cases.
CREATE TABLE job_items (
    job_id TEXT NOT NULL,
    key TEXT NOT NULL,
    item TEXT NOT NULL,                -- JSON
    PRIMARY KEY (job_id, key)
);

ALTER TABLE scans ADD COLUMN candidates INTEGER;
ALTER TABLE scans ADD COLUMN stopped_at_budget INTEGER NOT NULL DEFAULT 0;
INSERT INTO jobs (job_id, kind, about, request_id, status, done, started_at, asked_at, ended_at)
SELECT scan_id, 'scan', about, scan_id, 'done',
       (SELECT COUNT(*) FROM duels WHERE scan_id = scans.scan_id AND status = 'done'),
       started_at, started_at,
       COALESCE((SELECT MAX(ended_at) FROM duels WHERE scan_id = scans.scan_id), started_at)
FROM scans;

ALTER TABLE watches ADD COLUMN job_id TEXT;
UPDATE watches SET job_id = lower(hex(randomblob(16)));
INSERT INTO jobs (job_id, kind, about, request_id, status, started_at, asked_at)
SELECT job_id, 'watch', json_extract(watch, '$.terms.market.question'), job_id, 'running',
       json_extract(watch, '$.terms.market.fetched_at'),
       json_extract(watch, '$.terms.market.fetched_at')
FROM watches;
