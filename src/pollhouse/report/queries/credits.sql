SELECT publisher, source, licence, citation
FROM meta.sources
WHERE sha256 IS NOT NULL
ORDER BY lower(publisher), source
