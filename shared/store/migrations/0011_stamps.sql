-- Outside authorities' RFC 3161 replies. Each is for the hash of one entry, and so dates that
-- entry and all before it.
CREATE TABLE stamps (
    seq INTEGER PRIMARY KEY,
    stamped_at TEXT NOT NULL,
    authority TEXT NOT NULL,
    is_trusted INTEGER NOT NULL,    -- its root was known when it came
    reply BLOB NOT NULL
);
CREATE INDEX stamps_that_count ON stamps (seq, stamped_at) WHERE is_trusted;

-- Why the last attempt brought no stamp. It is empty after one that did.
CREATE TABLE stamp_trouble (why TEXT NOT NULL);
