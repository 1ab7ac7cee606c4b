description: >-
  Who will win the presidency, and who will control the Senate? One row per cycle, office and party, from the same
  simulation as marts.outcome_distribution. An election has no rows unless every elector has a race, or every Senate
  seat has a race or a known holder. marts.outcome_distribution.missing_inputs then gives the reason.
key: [cycle, office, party]
columns:
  cycle:
  office:
  party: VARCHAR | democrat, republican or neither. Under neither, the electors are tied or an independent with no caucus holds the balance.
  seats_not_up: INTEGER | Its senators who do not face this election, including independents who caucus with it; 0 for president.
  p_control: DOUBLE | Chance of a majority, 0-1. In the Senate, half of the seats plus the next vice president count as a majority.
  missing_inputs: VARCHAR | As in marts.race_forecasts.
