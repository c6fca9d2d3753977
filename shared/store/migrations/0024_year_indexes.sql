-- Each lets a sum be read from an index alone, where the table's rows are long.
DROP INDEX model_calls_by_time;
CREATE INDEX model_calls_by_time ON model_calls (
    reserved_at, status, cost_micro_usd, charged_tokens, is_price_assumed, model, duel_id
);
CREATE INDEX collider_games_by_chain ON collider_games (chain, pnl_e8);
CREATE INDEX collider_throws_dated ON collider_throws (seq, ts);
