-- One forecaster's trust, count and latest forecasts are read without a pass over the others'.
CREATE INDEX forecasts_by_forecaster ON forecasts (forecaster, mode, seq);
