description: One row per pollster, with its alternative names.
key: [pollster]
columns:
  pollster:
  other_names: VARCHAR | Its spellings in the sources, former names and short forms such as PPP, separated by semicolons.
  is_banned:
