-- A game that has closed since the planner last saw it may have had more throws.
ALTER TABLE collider_seen_games ADD COLUMN awaits_count INTEGER NOT NULL DEFAULT 0;
CREATE INDEX collider_seen_games_uncounted ON collider_seen_games (chain) WHERE awaits_count;
