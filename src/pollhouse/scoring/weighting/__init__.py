"""Weighting a poll: demographic groups, targets and raking."""
