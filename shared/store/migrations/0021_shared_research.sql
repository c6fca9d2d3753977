-- A duel of a league that began with another's research, which that other one paid for.
CREATE TABLE shared_research (
    duel_id TEXT NOT NULL PRIMARY KEY REFERENCES duels,
    lender_id TEXT NOT NULL REFERENCES duels
) WITHOUT ROWID;
