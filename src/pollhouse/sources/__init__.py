"""The catalog of sources, and the code that fetches their files and reads them into `raw` tables."""
