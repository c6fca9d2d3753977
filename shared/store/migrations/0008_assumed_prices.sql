-- 1 if the model is hosted and has no known price, so that its cost is at the assumed one.
ALTER TABLE model_calls ADD COLUMN is_price_assumed INTEGER NOT NULL DEFAULT 0;

-- Each reservation sums the day's calls from this index alone.
DROP INDEX model_calls_by_time;
CREATE INDEX model_calls_by_time
    ON model_calls (reserved_at, status, cost_micro_usd, charged_tokens, is_price_assumed);
