description: One row per cycle, method and variance component of its polling error, as fitted on earlier cycles.
key: [cycle, method, ingredient]
columns:
  cycle:
  method: VARCHAR | A method of marts.correlation_backtest that has a covariance.
  ingredient: VARCHAR | A source of error, such as national, demographic or sampling.
  is_shared: BOOLEAN | Whether it moves several races together.
  sd: DOUBLE | Its root mean square size over the cycle's polled races, in points of margin.
  variance_pct: DOUBLE | Its share of the method's error variance, 0-100.
