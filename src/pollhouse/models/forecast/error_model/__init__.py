"""The error model: its terms, its estimation, and the distribution of margins that it predicts."""
