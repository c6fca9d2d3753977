-- Whether the forecast was for play money, or is not known to have been for real money.
ALTER TABLE forecasts ADD COLUMN play_money INTEGER NOT NULL DEFAULT 0;

-- Older entries do not say. Manifold's money was always play. A Delphi market's was real only if
-- the link that was stored with it leads to mainnet.
UPDATE forecasts SET play_money = 1
WHERE market_id GLOB 'manifold:*' OR (market_id GLOB '0x*' AND market_id NOT IN (
    SELECT market_id
    FROM (SELECT market_id, market FROM duels WHERE market_id GLOB '0x*'
          UNION ALL SELECT market_id, market FROM followed_markets WHERE market_id GLOB '0x*')
    GROUP BY market_id
    HAVING MIN(json_extract(market, '$.url') GLOB 'https://app.delphi.fyi/*')
    -- What one that ended with no winner paid was not recorded.
    EXCEPT SELECT market_id FROM resolutions WHERE result = 'split'));
