-- A pause that only the operator can end has no time to try again.
ALTER TABLE autopilot_pauses RENAME TO timed_pauses;
CREATE TABLE autopilot_pauses (
    part TEXT NOT NULL PRIMARY KEY,
    code TEXT NOT NULL,
    reason TEXT NOT NULL,
    since TEXT NOT NULL,
    tries INTEGER NOT NULL,
    retry_at TEXT
);
INSERT INTO autopilot_pauses SELECT * FROM timed_pauses;
DROP TABLE timed_pauses;

-- The sums of spending set apart the calls with no reported usage, from these indexes alone.
DROP INDEX model_calls_by_time;
CREATE INDEX model_calls_by_time ON model_calls (
    reserved_at, status, cost_micro_usd, charged_tokens, is_price_assumed, model, duel_id,
    input_tokens
);
DROP INDEX model_calls_by_day;
CREATE INDEX model_calls_by_day ON model_calls (
    substr(reserved_at, 1, 10), model, status, cost_micro_usd, charged_tokens, is_price_assumed,
    reserved_at, input_tokens
);
