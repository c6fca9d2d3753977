-- A decision that staked nothing, and may go once it is old. No earlier row is marked.
ALTER TABLE collider_throws ADD COLUMN is_passing_plan INTEGER NOT NULL DEFAULT 0;
CREATE INDEX collider_throws_passing_plans ON collider_throws (seq, ts) WHERE is_passing_plan;
