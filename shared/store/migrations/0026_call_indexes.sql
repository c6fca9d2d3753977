-- The calls whose cost may still change. A lost one's result can come late.
CREATE INDEX model_calls_unsettled ON model_calls (duel_id, step)
WHERE status IN ('reserved', 'lost');

-- In the order that the history of spending is summed in, which spares a sort.
CREATE INDEX model_calls_by_day ON model_calls (
    substr(reserved_at, 1, 10), model, status, cost_micro_usd, charged_tokens, is_price_assumed,
    reserved_at
);
