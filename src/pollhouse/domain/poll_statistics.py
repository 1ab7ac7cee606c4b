"""Statistical conventions for a poll's topline."""

# FiveThirtyEight's default for a poll that reports no sample size.
ASSUMED_SAMPLE_SIZE = 600

# The pollster ratings and the total error model cover polls up to this many days before their election.
MAX_DAYS_TO_ELECTION = 365
