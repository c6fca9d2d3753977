ALTER TABLE duels ADD COLUMN depth TEXT NOT NULL DEFAULT 'quick'
    CHECK (depth IN ('quick', 'standard', 'deep'));
-- The last duel on the same question.
ALTER TABLE duels ADD COLUMN previous_id TEXT;
-- JSON: each judge's verdict, their pool, the prices that the reviewer saw, and its review.
-- In `signed_steps`, these are the steps 'verdict', 'verdict-2', 'verdict-3' and 'review'.
ALTER TABLE duels ADD COLUMN deliberation TEXT NOT NULL DEFAULT '{}';
