"""The respondent schema: its columns, and the answers that each accepts."""
