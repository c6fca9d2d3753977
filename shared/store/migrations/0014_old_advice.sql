-- Cards from before the wealth test, which are those with no `shadow_side`, gave a price to pay and
-- even a stake on a rule that luck could pass. They now read as unproven. What they said is kept
-- under `as_first_advised`.
UPDATE assessments SET assessment = json_set(
    assessment,
    '$.as_first_advised', json(assessment),
    '$.buy_up_to', NULL,
    '$.shadow_side', CASE WHEN json_extract(assessment, '$.recommended_position') GLOB '* YES' THEN 'YES'
                          WHEN json_extract(assessment, '$.recommended_position') GLOB '* NO' THEN 'NO' END,
    '$.recommended_position',
        replace(json_extract(assessment, '$.recommended_position'), 'strong', 'moderate'),
    '$.proven', json('false'),
    '$.stake_usd', 0,
    '$.stake_reason', IIF(json_extract(assessment, '$.proven'),
        'unproven: it was advised before the wealth test', json_extract(assessment, '$.stake_reason')))
WHERE CASE WHEN json_valid(assessment) THEN json_type(assessment, '$.shadow_side') IS NULL
    AND (json_extract(assessment, '$.proven') OR json_extract(assessment, '$.buy_up_to') IS NOT NULL) END;
