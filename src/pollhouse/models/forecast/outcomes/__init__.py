"""Outcomes of a forecast: win probabilities, totals of electoral votes or seats, and control."""
