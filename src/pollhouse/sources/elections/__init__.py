"""Parsing that the readers of polls and results share: races, candidates, pollsters and raw table rows."""
