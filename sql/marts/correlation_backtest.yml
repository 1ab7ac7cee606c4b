description: >-
  One row per race and method. How much of a state race's polling error the results of all other states
  predict, with parameters from earlier cycles only. It covers general elections of even years from 2006,
  Democrat against Republican, with a poll in the last 21 days.
key: [race_id, method]
columns:
  race_id:
  method: VARCHAR | none, oracle, uniform_swing, demographic, geographic, historical or combined. Two more are ablations of combined, correlation_only (every correlation, on the plain average) and corrections_only (the election-eve forecast, with no result).
  cycle:
  office:
  state:
  error_before: DOUBLE | Plain 21-day poll average minus the result, in points of margin.
  error_after: DOUBLE | The method's prediction minus the result, in points of margin.
  gain: DOUBLE | Absolute error before minus absolute error after, in points. Positive where the method helped.
