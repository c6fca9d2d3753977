CREATE TABLE duel_questions (
    id TEXT PRIMARY KEY,
    duel_id TEXT NOT NULL,
    asked_at TEXT NOT NULL,
    question TEXT NOT NULL
) STRICT;

CREATE INDEX duel_questions_by_duel ON duel_questions (duel_id, asked_at);
