-- Figures that take a pass over the whole record. Each can be worked out again from the rest.
CREATE TABLE figures (
    name TEXT NOT NULL PRIMARY KEY,
    revision TEXT NOT NULL,             -- of the rows and the code that it came from
    content TEXT NOT NULL               -- JSON
);

-- How often the selling price of a market past its end has changed, since that moves a wealth.
CREATE TABLE overdue_repricings (count INTEGER NOT NULL);
INSERT INTO overdue_repricings VALUES (0);

CREATE INDEX resolutions_by_seq ON resolutions (seq);
CREATE INDEX forecasts_by_end ON forecasts (ends_at);
CREATE INDEX duels_by_market ON duels (market_id, started_at);
CREATE INDEX bets_by_time ON bets (timestamp);
CREATE INDEX positions_by_book ON positions (
    IIF(market_id LIKE 'file:%', 'self-reported', book), status, cost, worth, market_id, book
);
