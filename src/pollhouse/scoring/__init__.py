"""Weights, turnout probabilities and toplines for a pollster's own poll.

`workflow.run_scoring` is the entry point. Imports run one way:

    workflow > training_data, output > toplines > weighting, turnout > exports > formatting
"""
