-- One row per race and named candidate, with an id for the person. FiveThirtyEight has an id for each person. A name
-- from another source takes the id of its best match, or else an id that is derived from its own first race.
WITH RECURSIVE candidates AS (
    SELECT race_id, candidate_key, person_id, name_key, party, place, true AS is_selected
    FROM staging.race_candidates

    UNION ALL

    -- A source that was not selected still identifies the race's candidates.
    SELECT race_id, candidate_key, person_id, name_key, party, 3 AS place, false AS is_selected
    FROM staging.result_totals
    ANTI JOIN staging.race_candidates USING (race_id, source)
    WHERE person_id IS NOT NULL
),

named_candidates AS (
    SELECT
        candidates.*, cycle, office, district, is_special,
        if(office = 'president', 'US', state) AS state,
        -- A presidential nominee has one candidacy in a cycle, although each state has a row.
        concat_ws(' ', if(office = 'president', cycle::VARCHAR, race_id), coalesce(person_id, name_key), party)
            AS candidacy_key
    FROM candidates
    JOIN (SELECT race_id, cycle, office, state, district, is_special FROM core.races) USING (race_id)
    WHERE name_key IS NOT NULL AND name_key NOT LIKE 'generic %'
),

candidacies AS (
    SELECT
        * EXCLUDE (candidate_key),
        string_split(name_key, ' ') AS words,
        words[1] AS first_name,
        words[2:-2] AS middle_names,
        ' ' || array_to_string(middle_names, ' ') AS middle_text,
        words[-1] AS surname
    FROM named_candidates
    QUALIFY row_number() OVER (PARTITION BY candidacy_key ORDER BY place, race_id, candidate_key) = 1
),

candidacies_without_id AS (
    FROM candidacies WHERE person_id IS NULL
),

-- In each pair, `subject` has no person_id, and `other` may be the same person.
surname_pairs AS (
    SELECT subject, other
    FROM candidacies_without_id AS subject
    JOIN candidacies AS other ON subject.surname = other.surname

    UNION ALL

    -- A surname may have one wrong letter, or be half of a double surname.
    SELECT subject, other
    FROM candidacies_without_id AS subject
    JOIN candidacies AS other ON subject.state = other.state AND subject.first_name = other.first_name
    WHERE subject.surname <> other.surname AND subject.party = other.party AND (
        list_contains(subject.middle_names, other.surname)
        OR list_contains(other.middle_names, subject.surname)
        OR length(subject.surname) >= 6 AND damerau_levenshtein(subject.surname, other.surname) = 1
    )
),

compared_pairs AS (
    SELECT
        subject.candidacy_key,
        subject.race_id,
        subject.office,
        subject.place,
        other.candidacy_key AS matched_candidacy_key,
        coalesce(other.person_id, other.candidacy_key) AS matched_person,
        subject.name_key = other.name_key AS is_same_name,
        subject.party = other.party AS is_same_party,
        subject.state = other.state AS is_same_state,
        (subject.office, subject.district) IS NOT DISTINCT FROM (other.office, other.district) AS is_same_seat,
        abs(subject.cycle - other.cycle) AS years_apart,
        years_apart = 0 AND subject.district <> other.district AND NOT (subject.is_special OR other.is_special)
            AS is_in_another_district,
        -- One first name may be a prefix of the other, as Chris is of Christopher.
        least(length(subject.first_name), length(other.first_name)) >= 2
            AND (starts_with(subject.first_name, other.first_name) OR starts_with(other.first_name, subject.first_name))
            AS is_same_first_name,
        other.middle_names = [] AND contains(subject.middle_text, ' ' || other.first_name)
            OR subject.middle_names = [] AND contains(other.middle_text, ' ' || subject.first_name) AS uses_middle_name,
        -- A middle word may be a maiden name or a nickname, so only two initials can conflict.
        (
            length(subject.middle_names[1]) = 1
            AND length(other.middle_names[1]) = 1
            AND subject.middle_names[1] <> other.middle_names[1]
        ) IS TRUE AS has_conflicting_initial,
        -- Only prominent candidates are assumed to run in a second state, or for president.
        greatest(subject.place, other.place) <= 2 AND 'house' NOT IN (subject.office, other.office)
            AND (subject.office = 'president' OR subject.first_name = other.first_name) AS may_have_moved
    FROM surname_pairs
    WHERE (subject.race_id <> other.race_id OR NOT other.is_selected)
        AND (other.person_id IS NOT NULL OR (other.cycle, other.candidacy_key) < (subject.cycle, subject.candidacy_key))
),

best_matches AS (
    FROM compared_pairs
    WHERE (is_same_name OR is_same_first_name AND NOT has_conflicting_initial OR uses_middle_name)
        AND (is_same_state OR may_have_moved AND is_same_party)
        AND years_apart <= 24
        AND is_in_another_district IS NOT TRUE
    QUALIFY row_number() OVER (
        PARTITION BY candidacy_key
        ORDER BY
            is_same_state DESC, is_same_party DESC, is_same_seat DESC, years_apart, is_same_name DESC,
            matched_candidacy_key
    ) = 1
),

-- Two candidates in one race cannot match the same person.
unique_matches AS (
    FROM best_matches
    QUALIFY office = 'president' OR row_number() OVER (
        PARTITION BY race_id, matched_person ORDER BY is_same_name DESC, is_same_party DESC, place
    ) = 1
),

-- Each candidacy without a match gets an id, which the recursion propagates along the matches.
resolved_ids AS (
    SELECT
        candidacy_key,
        replace(
            CASE
                WHEN person_id IS NULL THEN concat_ws(' ', name_key, lower(state), cycle)
                ELSE min(name_key) OVER (PARTITION BY person_id) || ' ' || person_id
            END,
            ' ',
            '-'
        ) AS person_id
    FROM candidacies
    ANTI JOIN unique_matches USING (candidacy_key)

    UNION ALL

    SELECT unique_matches.candidacy_key, resolved_ids.person_id
    FROM unique_matches
    JOIN resolved_ids ON unique_matches.matched_candidacy_key = resolved_ids.candidacy_key
)

SELECT race_id, candidate_key, resolved_ids.person_id
FROM named_candidates
JOIN resolved_ids USING (candidacy_key)
WHERE is_selected
