-- When a market that has since been corrected first had a result. That is when its event was over,
-- and a correction must not undo the bets that were made afterwards.
CREATE TABLE first_results (
    market_id TEXT NOT NULL PRIMARY KEY ON CONFLICT IGNORE,
    read_at TEXT
) WITHOUT ROWID;

CREATE TRIGGER keep_first_result BEFORE INSERT ON resolutions WHEN NEW.revision > 0
BEGIN
    INSERT INTO first_results SELECT market_id, COALESCE(read_at, closed_at) FROM resolutions
    WHERE market_id = NEW.market_id AND result != 'pending';
END;
