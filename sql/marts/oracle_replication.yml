description: >-
  One row per state among the 15 Senate races of 2018 on which polistat tested the oracle method. Each is
  shifted by the errors of the others. Their polls were never published, so the gains cannot match.
key: [state]
columns:
  state:
  published_gain: DOUBLE | The reduction in absolute error that polistat reported, in points of the Democrat's share.
  gain: DOUBLE | The warehouse's value, in points of share, which is half the reduction in the margin's error. Null without polls of a Democrat against a Republican.
  gain_if_absolute: DOUBLE | The gain if the shift is divided by the sum of absolute correlations instead, in points of share.
  error_before: DOUBLE | Plain average of the polls within 21 days of the race's last one, minus the result, in points of margin.
  error_after: DOUBLE | The error after the shift, in points of margin.
  correlation_sum: DOUBLE | The shift's denominator, the sum of signed correlations with the other races.
