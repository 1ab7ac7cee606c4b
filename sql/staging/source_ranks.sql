-- One row per source. Where sources overlap, the lowest source_rank is used. Added sources come first, from the most
-- recently loaded, and then the built-in sources by precedence.
SELECT
    source,
    is_added,
    is_synthetic,
    coalesce(may_replace, false) AS may_replace,
    precedence,
    row_number() OVER (ORDER BY is_added DESC, if(is_added, loaded_at, NULL) DESC, precedence, source) AS source_rank
FROM meta.sources
