-- JSON: by venue, why some or all of its markets were not read.
ALTER TABLE scans ADD COLUMN partial TEXT NOT NULL DEFAULT '{}';

-- Why some of the venue's markets were not read.
ALTER TABLE autopilot_listings ADD COLUMN partial TEXT;
