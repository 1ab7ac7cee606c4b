"""The typed Python functions behind the commands."""
