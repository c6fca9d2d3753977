-- Why a duel stopped, for programs; `error` says the same to people.
ALTER TABLE duels ADD COLUMN failure_code TEXT;

-- Earlier releases stored only the sentence.
UPDATE duels SET failure_code = CASE
    WHEN status = 'cancelled' THEN iif(error IS NULL, 'cancelled', 'interrupted')
    WHEN error LIKE '%The scan''s budget has no room%' THEN 'scan_budget_spent'
    WHEN error LIKE '%Today''s model budget has no room%' THEN 'budget_spent'
    WHEN error LIKE '%(MESH_TURN_TIMEOUT_S).' THEN 'timed_out'
    WHEN error LIKE 'The market closed%' THEN 'market_closed'
    ELSE 'failed'
END WHERE status IN ('failed', 'cancelled');
