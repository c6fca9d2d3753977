-- A note belongs to a step of its duel, and one specialist may be asked in two.
ALTER TABLE notes RENAME COLUMN specialist TO step;
UPDATE OR IGNORE notes SET step = 'second_search' WHERE step = 'researcher.2';
UPDATE notes SET note = json_set(note, '$.step', step)
WHERE step IN ('second_search', 'researcher.2');
UPDATE model_calls SET step = 'note-second_search' WHERE step = 'note-researcher.2';

-- Whether a job started it, or last resumed it.
ALTER TABLE duels ADD COLUMN is_unattended INTEGER NOT NULL DEFAULT 0;
UPDATE duels SET is_unattended = 1
WHERE status = 'running' AND (scan_id IS NOT NULL OR duel_id IN (SELECT duel_id FROM autopilot_picks));

-- Why it went on without its research.
ALTER TABLE duels ADD COLUMN no_research TEXT;
ALTER TABLE forecasts ADD COLUMN lacked_research INTEGER NOT NULL DEFAULT 0;

-- An unfinished duel whose searches or sifting were lost. Its passages are gone, so a resume before
-- the debate searches afresh.
UPDATE notes SET note = json_set(note,
    '$.findings.incomplete', 'Its searches or its sifting were cut short.',
    '$.searches', json(IIF(duel_id IN (SELECT duel_id FROM turns), json_extract(note, '$.searches'), '[]')))
WHERE step = 'researcher' AND status = 'done'
    AND duel_id IN (SELECT duel_id FROM duels WHERE status != 'done')
    AND (json_extract(note, '$.findings.for_trader') GLOB 'No model sifted*'
        OR (SELECT MIN(json_extract(value, '$.status') = 'failed') FROM json_each(note, '$.searches')));
