"""Data preparation: from core tables to elections, with poll averages, fundamentals and similarities."""
