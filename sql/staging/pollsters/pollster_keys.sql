-- One row per spelling of a pollster, and one more per part of a name such as `CBS/YouGov`, with normalized keys for
-- comparing names. `spelling_key` ignores case, accents, punctuation, brackets, legal forms and the order of the parts.
-- `stem` also omits `generic_words`, which occur in many pollsters' names.
WITH spellings AS (
    SELECT pollster AS spelling FROM raw.poll_answers
    UNION SELECT rated_name AS spelling FROM raw.poll_answers WHERE rated_name IS NOT NULL
    UNION SELECT rated_name AS spelling FROM raw.pollster_ratings
    UNION SELECT unnest(list_append(spellings, pollster)) AS spelling FROM staging.pollster_aliases
),

split_spellings AS (
    SELECT spelling, string_split(regexp_replace(spelling, '\(.*?\)', '', 'g'), '/') AS parts FROM spellings
),

normalized_parts AS (
    SELECT
        spelling,
        position,
        trim(raw_part) AS part,
        -- One study writes names in camel case.
        regexp_replace(raw_part, '(\p{Ll})(\p{Lu})', '\1 \2', 'g') AS spaced_text,
        replace(strip_accents(lower(spaced_text)), 'ø', 'o') AS lowercase_text,
        regexp_replace(lowercase_text, '^\s*(the\s+)?(university|univ|u)\b\W*(of\b)?', 'universityof ')
            AS prefixed_text,
        regexp_replace(prefixed_text, '\b(univ|u)\b', 'university', 'g') AS expanded_text,
        regexp_replace(expanded_text, '\b(the|and|inc|llc|ltd|co|company|corp|corporation)\b', '', 'g')
            AS normalized_text,
        regexp_extract_all(normalized_text, '[\pL\pN]+') AS words,
        list_intersect(words, [
            'analytics', 'associates', 'center', 'college', 'communications', 'consulting', 'group', 'insights',
            'institute', 'international', 'law', 'marketing', 'news', 'partners', 'poll', 'polling', 'polls',
            'reports', 'research', 'school', 'society', 'strategies', 'strategy', 'survey', 'surveys', 'university',
            'universityof'
        ]) AS generic_words,
        array_to_string(words, '') AS spelling_key,
        array_to_string([word FOR word IN words IF NOT list_contains(generic_words, word)], '') AS stem
    FROM (SELECT spelling, unnest(parts) AS raw_part, generate_subscripts(parts, 1) AS position FROM split_spellings)
)

SELECT
    spelling,
    false AS is_part,
    coalesce(nullif(string_agg(spelling_key, '' ORDER BY spelling_key), ''), lower(spelling)) AS spelling_key,
    nullif(string_agg(stem, '' ORDER BY stem), '') AS stem,
    list_sort(flatten(list(generic_words))) AS generic_words,
    NULL AS other_parts
FROM normalized_parts
GROUP BY spelling

UNION ALL

SELECT
    spelling,
    true AS is_part,
    spelling_key,
    stem,
    list_sort(generic_words) AS generic_words,
    string_agg(part, ' | ') OVER (
        PARTITION BY spelling ORDER BY position
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW
    ) AS other_parts
FROM normalized_parts
QUALIFY count(*) OVER (PARTITION BY spelling) > 1 AND stem <> ''
