description: One row per test cycle, forest and predictor, with its permutation importance on up to 4,000 of the test cycle's respondents.
key: [cycle, method, predictor]
columns:
  cycle:
  method: VARCHAR | forest_pg or forest_pgad.
  predictor: VARCHAR | The predictor that was permuted.
  accuracy_fall: DOUBLE | Decrease in the average tree's accuracy, in percentage points. Values under about 0.5 are noise.
