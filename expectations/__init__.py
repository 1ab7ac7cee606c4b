"""Great Expectations (GX) suites, in GX's own format as YAML, and the checkpoint that runs them.

- `sources/<raw table>.yml` checks each source's rows of that table.
- `sources/by_name/<source>.yml` checks one catalog entry. A row count alone is the entry's
  `expected_row_count` instead.
- `tables/<table>.yml` checks a core or marts table.

The uniqueness check of a table's key is generated from its description in `sql/`.
"""

import os

os.environ["GX_ANALYTICS_ENABLED"] = "false"
