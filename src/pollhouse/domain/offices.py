"""The offices that pollhouse models."""

# The offices for which a whole state votes, in the order in which output lists them.
STATEWIDE_OFFICES = ("president", "senate", "governor")
