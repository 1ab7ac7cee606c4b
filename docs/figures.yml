# `{}` is text from the query, and `{:.1f}` or the like is a number. See figures.py.
README.md:
  - passage: "by {:.1f} points in the average polled state in 2016, {:.1f} in 2020 and {:.1f} in 2024"
    query: >
      PIVOT (SELECT cycle, mean_error FROM marts.poll_accuracy WHERE office = 'president')
      ON cycle IN (2016, 2020, 2024) USING any_value(mean_error)
  - passage: "validated voters by {:.1f} points.** The published random forest misses it by {:.1f}, and asking who will definitely vote by {:.1f}."
    query: >
      PIVOT (SELECT method, mean_abs_dem_bias FROM marts.likely_voter_summary)
      ON method IN ('recommended', 'forest_pgad', 'intent_definitely') USING any_value(mean_abs_dem_bias)
  - passage: "for {:.0f}% of late polls since 2006.** That of `pollhouse margin` held it for {:.0f}%"
    query: >
      SELECT weighted_avg(coverage95_pct, if(method = 'textbook', polls, 0)),
        weighted_avg(coverage95_pct, if(method = 'total_error', polls, 0))
      FROM marts.margin_summary WHERE max_days = 21
  - passage: "correlation of {:.2f} with the polls' errors, against {:.2f}"
    query: >
      PIVOT (
        SELECT predictor, correlation FROM marts.pollster_backtest WHERE cycle BETWEEN 2018 AND 2024 AND scope = 'all'
      ) ON predictor IN ('lean', 'house_effect') USING avg(correlation)
  - passage: "removes {:.0f}% of a state's polling error, where a uniform swing removes {:.0f}%"
    query: >
      PIVOT (
        SELECT method, 100 - 100 * sqrt(avg(error_after ** 2) / avg(error_before ** 2)) AS removed
        FROM marts.correlation_backtest WHERE cycle <= 2024 GROUP BY method
      ) ON method IN ('correlation_only', 'uniform_swing') USING any_value(removed)

docs/likely-voters.md:
  - passage: "The data are {:,.0f} CES respondents"
    query: SELECT count(*) FROM core.respondents
  - passage: "| `{}` | {:.4f} | {:.3f} | {:.3f} | {:.2f} | {:.1f} |"
    query: >
      SELECT method, mean_brier, mean_calibration_error, mean_auc, mean_abs_dem_bias, mean_abs_turnout_error
      FROM marts.likely_voter_summary WHERE regexp_matches(method, 'recommended|logit|forest|definitely|adults')
  - passage: "| {} | {:.3f} | {:.3f} | {:+.2f} |"
    query: >
      SELECT cycle, brier, calibration_error, dem_bias FROM marts.likely_voter_evaluation
      WHERE method = 'recommended'
  - passage: "{:.0f}% come within 3 points under `recommended`, {:.0f}% under the PGaD forest and {:.0f}% under the intent cutoff"
    query: >
      PIVOT (SELECT method, within_3_pct FROM marts.likely_voter_small_polls WHERE sample_size = 1000)
      ON method IN ('recommended', 'forest_pgad', 'intent_definitely') USING avg(within_3_pct)
  - passage: "| {} `{}` | {:.2f}, {:.2f} | {:.2f}, {:.2f} | {:.3f}, {:.3f} |"
    query: >
      PIVOT (SELECT cycle, method, quantity, published, ours FROM marts.likely_voter_replication WHERE ours NOT NULL)
      ON quantity IN ('implied_turnout_pct', 'dem_bias', 'accuracy_a')
      USING any_value(published) AS paper, any_value(ours) AS ours

docs/poll-bias.md:
  - passage: "| {} | {:+.1f} | {:+.1f} ({:+.1f} to {:+.1f}) | {} |"
    query: >
      SELECT cycle, miss, from_undecided, from_undecided_lo95, from_undecided_hi95, undecided_basis
      FROM marts.miss_by_cycle WHERE office = 'president' AND from_undecided NOT NULL
  - passage: "includes zero in {:.0f} of the {:.0f} measurable cycles"
    query: >
      SELECT count(*) FILTER (0 BETWEEN from_undecided_lo95 AND from_undecided_hi95), count(from_undecided)
      FROM marts.miss_by_cycle
  - passage: "| `{}` | {:.2f} | {:.2f} ({:.2f} to {:.2f}) | {:.2f} |"
    query: >
      SELECT fit, bias.mean, signed.mean, signed.lo95, signed.hi95, unsigned.mean
      FROM (FROM marts.bias_summary WHERE quantity = 'dem_share_bias') AS bias
      JOIN (FROM marts.bias_summary WHERE quantity = 'dem_share_undecided_bias') AS signed USING (fit, cycle)
      JOIN (FROM marts.bias_summary WHERE quantity = 'abs_undecided_bias') AS unsigned USING (fit, cycle)
      WHERE cycle = 2016 AND fit IN ('bon_proportional', 'bon_cycle_means')
  - passage: "| `{}` | {:.2f} | {:.2f} | {:.2f} |"
    query: >
      PIVOT (SELECT fit, quantity, mean FROM marts.bias_summary WHERE fit LIKE 'shirani%' AND cycle IS NULL)
      ON quantity IN ('abs_bias', 'abs_election_day_bias', 'poll_sd') USING any_value(mean)

docs/pollsters.md:
  - passage: "For 2026, the lean of {:.0f} of {:.0f} pollsters"
    query: SELECT count(*) FILTER (lean_verdict <> 'cannot tell'), count(*) FROM marts.pollster_ratings WHERE cycle = 2026
  - passage: "moves the margin {:.1f} points its way"
    query: SELECT avg(dem_sponsored_lean - rep_sponsored_lean) / 2 FROM marts.pollster_ratings WHERE cycle = 2026
  - passage: "on the same {:,.0f} polls"
    query: >
      SELECT sum(polls) FROM marts.pollster_backtest
      WHERE cycle BETWEEN 2016 AND 2024 AND scope = 'all' AND predictor = 'lean'
  - passage: "`{}` | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |"
    query: >
      WITH scores AS (FROM marts.pollster_backtest WHERE cycle BETWEEN 2016 AND 2024 AND predictor <> 'house_effect')
      FROM (PIVOT (FROM scores WHERE scope = 'all') ON cycle IN (2016, 2018, 2020, 2022, 2024) USING avg(correlation) GROUP BY predictor)
      JOIN (PIVOT scores ON scope IN ('all', 'rated_by_both') USING avg(correlation) GROUP BY predictor) USING (predictor)
  - passage: "| none | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |"
    query: >
      WITH scores AS (FROM marts.pollster_backtest WHERE cycle BETWEEN 2018 AND 2024 AND predictor = 'house_effect')
      FROM (PIVOT (SELECT cycle, correlation FROM scores WHERE scope = 'all') ON cycle IN (2018, 2020, 2022, 2024) USING avg(correlation)),
      (PIVOT (SELECT scope, correlation FROM scores) ON scope IN ('all', 'rated_by_both') USING avg(correlation))
  - passage: "our three means are {:.2f}, {:.2f} and {:.2f}"
    query: >
      PIVOT (SELECT predictor, correlation FROM marts.pollster_backtest WHERE cycle BETWEEN 2006 AND 2014)
      ON predictor IN ('lean', 'lean_and_sponsor', 'excess_error') USING avg(correlation)
  - passage: "Over the {:,.0f} polls of 1998-2024, the margin missed by {:.1f} points on average, and the leader won {:.0f}%"
    query: >
      SELECT sum(polls), weighted_avg(mean_absolute_error, polls), weighted_avg(leader_won_pct, polls)
      FROM marts.scorecard WHERE cycle <= 2024
  - passage: "for the lead held the result for {:.0f}%"
    query: SELECT weighted_avg(inside_moe_pct, sized_polls) FROM marts.scorecard WHERE cycle <= 2024
  - passage: "the lead, it held the result for {:.0f}%"
    query: SELECT weighted_avg(inside_stated_moe_pct, sized_polls) FROM marts.scorecard WHERE cycle <= 2024
  - passage: "| `marts.{}` | {:.1f} |"
    query: >
      SELECT 'poll_accuracy', mean_error FROM marts.poll_accuracy WHERE (cycle, office) = (2016, 'president')
      UNION SELECT 'miss_by_cycle', miss FROM marts.miss_by_cycle WHERE (cycle, office) = (2016, 'president')
      UNION SELECT 'scorecard', mean_error FROM marts.scorecard WHERE (cycle, office, race_kind) = (2016, 'president', 'statewide')
  - passage: "under 1, at {:.2f} ({:.2f} to {:.2f})"
    query: SELECT herding_ratio, lo95, hi95 FROM marts.herding_by_cycle WHERE cycle = 2024

docs/correlation.md:
  - passage: "| `{}` | {} | {:.0f}% |"
    query: >
      SELECT label, shared_by, sum(variance_pct)
      FROM marts.correlation_weights
      JOIN (VALUES
        ('demographic', 'states that are alike in nine features'),
        ('pollster_in_state', 'races in one state with the same pollsters'),
        ('pollster', 'any races with the same pollsters'),
        ('national_drift`, `demographic_drift', 'all or similar states, growing with the polls'' age'),
        ('national`, `office', 'all races, or those for one office'),
        ('geographic', 'nearby states'),
        ('size_of_lead`, `national_undecided', 'all races, in proportion to the lead or the undecided share')
      ) AS labels (label, shared_by) ON list_contains(string_split(label, '`, `'), ingredient)
      WHERE cycle = 2024 AND method = 'combined' GROUP BY ALL
  - passage: "| no other race | {:.0f}% |"
    query: >
      SELECT sum(variance_pct) FROM marts.correlation_weights WHERE cycle = 2024 AND method = 'combined' AND NOT is_shared
  - passage: "| Election eve, {} | {:.0f} | {:.1f} | {:.1f}% | {:.1f}% |"
    query: >
      SELECT races, count(*), sqrt(avg(error ** 2)), 100 * avg((actual_margin BETWEEN lo80 AND hi80)::INTEGER),
        100 * avg((actual_margin BETWEEN lo95 AND hi95)::INTEGER)
      FROM marts.forecast_backtest, (VALUES ('all'), ('unpolled')) AS cuts (races)
      WHERE cycle <= 2025 AND (races = 'all' OR polls = 0) GROUP BY ALL
  - passage: "{} | {:.2f} | {:.0f}% | {:.0f} | {:.2f} |"
    query: >
      SELECT uses, sqrt(weighted_avg(rmse_after ** 2, races)), 100 * sum(races_helped) / sum(races),
        sum(joint_log_score), any_value(rmse_after) FILTER (cycle = 2024)
      FROM marts.correlation_summary
      JOIN (VALUES
        ('none', '21-day average'), ('uniform_swing', 'error elsewhere'), ('geographic', 'between states'),
        ('historical', 'together before'), ('demographic', 'demographic features'), ('correlation_only', 'plain average'),
        ('corrections_only', 'no result'), ('combined', 'whole model')
      ) AS labels (method, uses) USING (method)
      WHERE cycle <= 2024 GROUP BY ALL
  - passage: "removes {:.0f}% of the plain average's error. **Not all of that is correlation.** Correlation alone removes {:.0f}%, and a uniform swing {:.0f}%."
    query: >
      PIVOT (
        SELECT method, 100 - 100 * sqrt(avg(error_after ** 2) / avg(error_before ** 2)) AS removed
        FROM marts.correlation_backtest WHERE cycle <= 2024 GROUP BY method
      ) ON method IN ('combined', 'correlation_only', 'uniform_swing') USING any_value(removed)

docs/margin.md:
  - passage: "90% in 2024, it said {:.0f}% and {:.0f}% won"
    query: >
      SELECT 100 * avg(p_leader), 100 * avg((poll_margin * actual_margin > 0)::INTEGER)
      FROM marts.margin_backtest WHERE cycle = 2024 AND p_leader BETWEEN 0.6 AND 0.9
  - passage: "now {:.1f} points towards the party that paid"
    query: SELECT arg_max(value, cycle) FROM marts.margin_parameters WHERE name = 'sponsor'
  - passage: "In the {:,.0f} polls whose sponsor's lean exceeded the lead, the leader still won {:.0f}% of the time"
    query: >
      SELECT count(*), 100 * avg((poll_margin * actual_margin > 0)::INTEGER)
      FROM marts.margin_backtest WHERE poll_margin * expected_margin < 0
  - passage: "| `{}` | {} | {:,.0f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |"
    query: >
      SELECT method, max_days, sum(polls), weighted_avg(COLUMNS('coverage|moe|score95'), polls)
      FROM marts.margin_summary WHERE method <> 'with_pollster' OR max_days = 21 GROUP BY method, max_days
  - passage: "| `{}` | {:,.0f} | {:.1f} / {:.1f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} |"
    query: >
      SELECT race_kind, sum(polls), weighted_avg(coverage80_pct, polls), weighted_avg(coverage95_pct, polls),
             weighted_avg(coverage80_pct, if(max_days = 21, polls, 0)),
             weighted_avg(coverage95_pct, if(max_days = 21, polls, 0)),
             weighted_avg(coverage80_pct, if(max_days = 90, polls, 0)),
             weighted_avg(coverage95_pct, if(max_days = 90, polls, 0)),
             weighted_avg(coverage80_pct, if(max_days = 365, polls, 0)),
             weighted_avg(coverage95_pct, if(max_days = 365, polls, 0))
      FROM marts.margin_summary WHERE method = 'total_error' GROUP BY race_kind
  - passage: "|---|---|---|---|---|---|---|---|---|---| | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} |"
    query: >
      PIVOT (SELECT cycle // 2 * 2 AS even_year, weighted_avg(COLUMNS('coverage'), polls)
             FROM marts.margin_summary WHERE method = 'total_error' GROUP BY even_year) AS years(even_year, at_80, at_95)
      ON even_year IN (2006, 2008, 2010, 2012, 2014, 2016, 2018, 2020, 2022, 2024) USING max(at_80), max(at_95)
  - passage: "| {} | {:,.0f} | {:,.0f} | {:.1f} | {:.1f} | {:.1f} |"
    query: >
      SELECT format('{:.0f}-{:.0f}', 100 * p_leader_from, 100 * p_leader_from + 10), polls, races,
             100 * mean_p_leader, 100 * leader_win_rate, 100 * se_by_election
      FROM marts.margin_calibration WHERE (method, subset) = ('total_error', 'all')
