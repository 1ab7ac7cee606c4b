"""Turnout probabilities for a pollster's own poll. A refresh runs none of this code."""
