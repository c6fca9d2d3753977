-- The names under which forecasts have come from outside. The order of their first bets fixes
-- each one's bar in the wealth test.
CREATE TABLE outside_names (
    forecaster TEXT NOT NULL PRIMARY KEY,
    first_bet_seq INTEGER       -- its first forecast that can earn trust, for real money
);

CREATE TRIGGER outside_name_is_kept AFTER INSERT ON forecasts
WHEN NEW.forecaster GLOB '* (outside)'
BEGIN
    INSERT INTO outside_names
    VALUES (NEW.forecaster, IIF(NEW.can_earn_trust AND NOT NEW.play_money, NEW.seq, NULL))
    ON CONFLICT DO UPDATE SET first_bet_seq = COALESCE(first_bet_seq, excluded.first_bet_seq);
END;

CREATE INDEX forecasts_from_outside ON forecasts (forecaster, made_at, seq)
WHERE forecaster GLOB '* (outside)';
