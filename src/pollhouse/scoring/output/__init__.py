"""The result of scoring a poll, its statement of method, and the files that it is saved to."""
