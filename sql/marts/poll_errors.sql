SELECT
    race_id,
    polls.poll_id,
    races.cycle,
    races.office,
    races.state,
    races.district,
    races.stage,
    polls.pollster,
    polls.partisan,
    polls.sponsors,
    polls.is_internal,
    polls.mode,
    polls.mid_date,
    (races.election_date - polls.mid_date)::INTEGER AS days_to_election,
    polls.is_late,
    polls.sample_size,
    polls.population,
    polls.undecided_pct,
    polls.margin AS poll_margin,
    races.margin AS actual_margin,
    polls.margin - races.margin AS error,
    races.is_provisional
FROM core.polls AS polls
JOIN core.races AS races USING (race_id)
WHERE polls.is_in_averages
