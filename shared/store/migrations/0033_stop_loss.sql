-- What a session has won or lost in each asset, at the prices of the games in which it did.
CREATE TABLE collider_asset_profits (
    session_id TEXT NOT NULL,
    asset TEXT NOT NULL,
    pnl_e8 INTEGER NOT NULL,
    PRIMARY KEY (session_id, asset)
);
INSERT INTO collider_asset_profits
SELECT session_id, asset, CAST(ROUND(TOTAL(staked_e8 * (returned / staked - 1))) AS INTEGER) FROM (
    SELECT games.session_id, asset, TOTAL(value_e8) AS staked_e8, TOTAL(amount) AS staked,
        IFNULL(MAX(CAST(
            json_extract(result, '$.actual.wholeGame.outputs_by_asset."' || asset || '"') AS REAL
        )), 0) AS returned
    FROM collider_games AS games
    JOIN collider_throws INDEXED BY collider_throws_by_game USING (chain, game_id, user)
    WHERE games.session_id IN (SELECT json_extract(control, '$.sessionId') FROM collider_state)
        AND fate NOT IN ('dry-run', 'void')
    GROUP BY chain, game_id, user, asset
) GROUP BY session_id, asset;

-- The name of its chain on the record, if it has since moved to another address of that network.
ALTER TABLE collider_throws ADD COLUMN recorded_chain TEXT;
