description: >-
  One row per cycle and parameter of one poll's total error, fitted on earlier cycles only. The margin command reads
  the last cycle, which is the next one without results.
key: [cycle, name]
columns:
  cycle:
  name: VARCHAR | The term, as docs/margin.md names it.
  value: DOUBLE | The estimate, in points for sponsor, and for any other in squared points per unit of the term.
