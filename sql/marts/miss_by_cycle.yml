description: >-
  Why did the polls miss? One row per office and decided cycle: how much of the average miss came from undecided voters,
  from the mix of pollsters, and from everything else. It is a model's estimate from the last 35 days, in points of
  two-party margin, so it differs from the plain miss in marts.poll_accuracy, which is the one to quote. It is twice the
  bias in marts.bias_summary. Positive means that the Democrat was overstated.
key: [office, cycle]
columns:
  office:
  cycle:
  races: INTEGER | Statewide races with polls in the last 35 days. Each counts equally.
  miss: DOUBLE | Expected poll minus result, in points of two-party margin. The sum of the three parts.
  miss_lo95: &lo DOUBLE | Lower end of its central 95% posterior interval.
  miss_hi95: &hi DOUBLE | Upper end of that interval.
  from_undecided: DOUBLE | The part due to undecided voters, in points of two-party margin; null where it is not measurable.
  from_undecided_lo95: *lo
  from_undecided_hi95: *hi
  undecided_basis: VARCHAR | reported, remainder (100 minus every listed candidate), or not measurable where no source supports an undecided share.
  undecided_pct: DOUBLE | Undecided share on election day, 0-100, of those who chose either party or neither yet.
  from_house_effects: DOUBLE | The part due to which pollsters polled, in points of two-party margin; null where no pollster has 8 polls.
  from_other: DOUBLE | The rest, in points of two-party margin. It includes any undecided part that is not measurable.
