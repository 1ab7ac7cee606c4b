SELECT cycle, state, vep_turnout_pct, basis, eligible_voters, source
FROM staging.turnout
WHERE rejection IS NULL
