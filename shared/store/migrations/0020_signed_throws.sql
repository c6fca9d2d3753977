-- JSON: a signed throw's network, nonce, heights and payload hash. Its signature is never kept.
ALTER TABLE collider_throws ADD COLUMN intent TEXT;
-- The network's domain, for as long as the intent may yet be taken into a block.
ALTER TABLE collider_throws ADD COLUMN pending_on TEXT;
CREATE UNIQUE INDEX collider_throws_one_in_flight ON collider_throws (pending_on, user)
    WHERE pending_on IS NOT NULL;

-- JSON: the throw as its board shows it.
ALTER TABLE collider_throws ADD COLUMN accepted TEXT;
-- From the decision until the board was seen to show it. Null if nobody was watching.
ALTER TABLE collider_throws ADD COLUMN latency_ms INTEGER;
