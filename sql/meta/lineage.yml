description: One row per edge of the graph that built this warehouse. `pollhouse lineage` prints them.
key: [node, input]
columns:
  node: VARCHAR | A table, or model.FAMILY.
  input: VARCHAR | A table, source.NAME or model.FAMILY that the node reads.
