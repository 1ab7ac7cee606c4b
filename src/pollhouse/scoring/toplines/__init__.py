"""Tabulating a scored poll: toplines, margins, crosstabs and turnout scenarios."""
