"""The scoring rules. An export names its own, and is checked by that one for ever.

So a rule never changes. To score differently, or to join events differently, add the next.
"""

_MEANS = """COUNT(*) AS markets,
       AVG((price - happened) * (price - happened)) AS price,
       AVG((final - happened) * (final - happened)) AS judge,
       AVG((blend - happened) * (blend - happened)) AS blend"""
_BRIERS = f"""
SELECT {_MEANS}
FROM (SELECT *, MIN(seq) OVER (PARTITION BY {{market}}) AS first FROM {{scored}}
      WHERE price IS NOT NULL AND NOT is_self_reported AND forecaster != 'baseline'
          AND forecaster NOT GLOB '* (formula)' AND forecaster NOT GLOB '* (outside)')
WHERE seq = first
"""

BRIERS = {
    # Each market's first forecast, whether or not it could be traded.
    1: _BRIERS.format(
        market="market_id",
        scored="(SELECT * FROM forecast_results"
        " WHERE mode = 'live' AND result = 'resolved' AND was_in_time)",
    ),
    # Only tradable markets, and a contract once under both its names. It adds the wealth test.
    2: _BRIERS.format(market="counts_as", scored="scored_forecasts"),
}
# It joins questions however their levels are written, and leaves the Brier scores alone.
BRIERS[3] = BRIERS[2]

BRIERS_BY_FORECASTER = f"""
SELECT forecaster, {_MEANS}
FROM (SELECT *, MIN(seq) OVER (PARTITION BY forecaster, counts_as) AS first FROM scored_forecasts
      WHERE price IS NOT NULL AND NOT is_self_reported AND forecaster != 'baseline')
WHERE seq = first GROUP BY forecaster
"""
"""What `verify` reports. No export claims these figures, so they belong to no rule."""
