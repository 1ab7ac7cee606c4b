description: >
  One row per published fit of the bias model and attempt at sampling it. The last attempt is the one published.
  A fit that never converged has no rows anywhere in marts, and meta.fits gives the figures of its attempts.
key: [fit, attempt]
columns:
  fit: >-
    VARCHAR | president, senate or governor for every decided cycle, each with its own mean. bon_basic,
    bon_proportional and bon_even replicate Bon et al., and bon_cycle_means is bon_proportional with a mean per
    cycle. shirani_mehr_president, _senate and _governor replicate Shirani-Mehr et al.
  attempt: INTEGER | 1, 2 or 3; each is twice as long as the one before.
  is_converged: BOOLEAN | Whether R-hat is at most 1.01, bulk ESS at least 400, and at most 1% of draws diverged.
  polls: INTEGER | Polls in the fit.
  races: INTEGER | Races in the fit.
  draws: INTEGER | Draws retained, over four chains.
  target_accept: DOUBLE | The acceptance rate that the step size was tuned to, 0-1.
  quantities: INTEGER | Published quantities that were checked.
  max_rhat: DOUBLE | Their largest rank-normalised split R-hat.
  min_ess_bulk: DOUBLE | Their smallest bulk effective sample size, in draws.
  divergences: INTEGER | Draws whose trajectory diverged, after warm-up.
  seed: BIGINT | The sampler's seed.
