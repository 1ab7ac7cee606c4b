description: One row per period and probability bin. How often Democrats won, against how often they were expected to.
key: [is_held_out, p_dem_from]
columns:
  is_held_out: BOOLEAN | False for the cycles up to 2024, on which the model was chosen; true for later ones.
  p_dem_from: DOUBLE | Lower edge of the bin of p_dem, which is 0.1 wide.
  races: INTEGER | Races in the bin.
  mean_p_dem: DOUBLE | Their mean forecast chance, 0-1.
  dem_win_rate: DOUBLE | The share that Democrats won, 0-1.
