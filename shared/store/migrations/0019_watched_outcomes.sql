-- Each outcome of a market can have a watch of its own. `outcome` is empty in a market of two.
CREATE TABLE watched (
    market_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    watch TEXT NOT NULL,        -- JSON
    webhook TEXT,
    job_id TEXT,
    PRIMARY KEY (market_id, outcome)
);
INSERT INTO watched
SELECT market_id, COALESCE(json_extract(watch, '$.terms.choice.champion'), ''), watch, webhook, job_id
FROM watches ORDER BY rowid;
DROP TABLE watches;
ALTER TABLE watched RENAME TO watches;

UPDATE bets SET error = 'automatic betting is off' WHERE error = 'auto_bet is off';
UPDATE bets SET error = 'the verdict is less confident than the betting settings ask'
WHERE error = 'the verdict''s confidence is under min_confidence';
