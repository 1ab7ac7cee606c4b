description: >
  One row per office and cycle: the margin among likely voters minus that among registered voters in the same
  poll and on the same ballot, from September 1 of the election year, national polls included. Negative means that
  the likely-voter screen helped the Republican.
key: [office, cycle]
columns:
  office:
  cycle:
  pairs: INTEGER | Polls that published both populations, counted once per race.
  mean_gap: DOUBLE | Mean of likely minus registered, in points of margin.
  sd_gap: DOUBLE | Standard deviation of the gap between pairs, in points of margin; null for one pair.
  pollsters: INTEGER | Pollsters of the pairs. Where they are few, the gap describes their screens alone.
