-- One row per spelling, rating id, sponsors and cycle in the polls, with the pollster's canonical name.
WITH poll_spellings AS (
    SELECT DISTINCT pollster AS spelling, pollster_rating_id, sponsors, cycle FROM raw.poll_answers
)

SELECT
    poll_spellings.*,
    -- FiveThirtyEight attributes CNN's polls to the companies that did the fieldwork, under their current names.
    CASE
        WHEN pollster IN ('SSRS', 'Big Village') AND contains(poll_spellings.sponsors, 'CNN') THEN 'CNN'
        WHEN pollster = 'Big Village' AND cycle <= 2016 THEN 'CNN'
        ELSE pollster
    END AS pollster,
    is_known_pollster,
    clients
FROM poll_spellings
JOIN staging.pollster_spellings AS spellings
    ON poll_spellings.spelling = spellings.spelling
    AND poll_spellings.pollster_rating_id IS NOT DISTINCT FROM spellings.pollster_rating_id
