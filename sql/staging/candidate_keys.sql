-- One row per distinct (candidate_id, name_key, party), with the key that identifies the candidate within a source
-- and race: the publisher's id, or else the name, or else the party. In results, one name under two parties is one
-- person on two ballot lines. In a poll, it is two people who share a surname.
WITH candidates AS (
    SELECT candidate_id, name_key, party FROM raw.results
    UNION
    SELECT candidate_id, name_key, party FROM raw.poll_answers
)

SELECT
    *,
    coalesce(candidate_id, name_key, party) AS key_in_results,
    coalesce(candidate_id, name_key || ', ' || party, party) AS key_in_polls
FROM candidates
