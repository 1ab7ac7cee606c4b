description: One row per test cycle and likely-voter method that has no row in marts.likely_voter_evaluation.
key: [cycle, method]
columns:
  cycle:
  method: VARCHAR | The likely-voter method; marts.likely_voter_evaluation lists them.
  reason: VARCHAR | Why, as a clause that follows "because".
