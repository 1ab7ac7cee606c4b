description: >-
  One row per cycle and parameter of the error model, fitted on earlier cycles only. The simulate
  command reads it. The last cycle is the next one without results.
key: [cycle, kind, name]
columns:
  cycle:
  kind: VARCHAR | variance (of a component) or coefficient (of a predictor).
  name: VARCHAR | The variance component or predictor.
  value: DOUBLE | The estimate, in squared points for a variance and in points for a coefficient, per unit of what it multiplies.
