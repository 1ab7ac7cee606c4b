description: One row, which marks the file as a pollhouse warehouse.
columns:
  format_version: INTEGER | The layout of the file. A release opens its own format and every earlier one.
  is_synthetic: BOOLEAN | Whether the warehouse was built from the synthetic sample.
