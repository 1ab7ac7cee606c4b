SELECT
    cycle, office, race_kind, scores.races, scores.polls, mean_error, mean_absolute_error, leader_won_pct,
    sized_polls, inside_moe_pct, inside_stated_moe_pct,
    herding_ratio, herding.lo95 AS herding_lo95, herding.hi95 AS herding_hi95, is_provisional
FROM marts.scorecard AS scores
LEFT JOIN marts.herding_by_cycle AS herding USING (cycle)
ORDER BY cycle DESC, list_position(['president', 'senate', 'governor', 'house'], office), scores.polls DESC, race_kind
