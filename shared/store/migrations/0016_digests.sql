-- An outbox: a row is tried until every channel has taken it, or it has been given up on.
CREATE TABLE outbox (
    id TEXT NOT NULL PRIMARY KEY,
    event TEXT NOT NULL,
    market_id TEXT,
    body TEXT NOT NULL,         -- JSON
    webhook TEXT,               -- a watch's own, kept only while tries remain
    made_at TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    taken_by TEXT NOT NULL DEFAULT '[]',  -- JSON: the names of the channels that have it
    due_at TEXT,                -- null once it needs no more tries
    trouble TEXT
);
INSERT INTO outbox (id, event, market_id, body, webhook, made_at, tries, due_at, trouble)
SELECT id, json_extract(body, '$.event'), market_id, body, IIF(due_at IS NULL, NULL, webhook),
       json_extract(body, '$.at'), tries, due_at, trouble
FROM alerts ORDER BY rowid;
DROP TABLE alerts;
ALTER TABLE outbox RENAME TO alerts;
CREATE INDEX alerts_due ON alerts (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX alerts_by_time ON alerts (made_at);

CREATE TABLE digests (
    day TEXT NOT NULL PRIMARY KEY,  -- the trader's own date
    digest TEXT NOT NULL            -- JSON
);

-- What the trader was last told of a forecaster or a holding. An alert is a change in it.
CREATE TABLE last_told (
    subject TEXT NOT NULL PRIMARY KEY,
    state TEXT NOT NULL,
    changes INTEGER NOT NULL
);
