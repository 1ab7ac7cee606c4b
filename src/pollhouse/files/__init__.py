"""Read tabular files into frames, and parse their text strictly. This package knows nothing of polling."""
