description: One row per state and DC. The demographics date from about 2013-2020, later than the early cycles, and include no election result.
key: [state]
columns:
  state:
  name: VARCHAR | The state's name.
  region: VARCHAR | Census region, which is Northeast, Midwest, South or West.
  division: VARCHAR | Census division, one of nine.
  latitude: DOUBLE | Centre of the state, in degrees north.
  longitude: DOUBLE | Centre of the state, in degrees east, so negative.
  white_pct: DOUBLE | Non-Hispanic white share of residents, 0-100.
  black_pct: DOUBLE | Black share of residents, 0-100.
  hispanic_other_pct: DOUBLE | Share of residents who are Hispanic or of any other race, 0-100.
  college_pct: DOUBLE | College graduates, apparently as a share of all ages, 0-100.
  white_working_class_pct: DOUBLE | White residents without a degree, as a share of residents, 0-100.
  white_evangelical_pct: DOUBLE | White evangelical share, 0-100.
  median_age: DOUBLE | Median age, in years.
  log_density: DOUBLE | Mean over residents of the natural log of the population within five miles.
  median_income: DOUBLE | Median household income, in dollars.
  oracle_black: DOUBLE | Black share, as the z-score that polistat published.
  oracle_hispanic: DOUBLE | Hispanic share, as the z-score that polistat published.
  oracle_evangelical: DOUBLE | Evangelical share, as the z-score that polistat published. Vermont's is far too high, and is retained so that their method can be replicated.
  oracle_rural: DOUBLE | Rural share, as the z-score that polistat published.
  oracle_white_college: DOUBLE | White graduates' share of those over 25, as the z-score that polistat published.
  oracle_income: DOUBLE | Median household income, as the z-score that polistat published.
