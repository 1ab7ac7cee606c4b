description: One row per alert of the last run. A run with alerts exits with status 3.
columns:
  subject: VARCHAR | The source, table or file.
  message: VARCHAR | What is wrong, and which data are retained until it is fixed.
