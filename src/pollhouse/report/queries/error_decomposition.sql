SELECT
    office, cycle, races, miss, miss_lo95, miss_hi95,
    from_undecided, from_undecided_lo95, from_undecided_hi95, undecided_basis,
    from_house_effects, from_other,
    (office, cycle) IN (SELECT (office, cycle) FROM core.races WHERE is_provisional AND is_settled) AS is_provisional
FROM marts.miss_by_cycle
WHERE races >= 5
ORDER BY office <> 'president', office DESC, cycle
