"""Sums up many verified answers: how often they fail, and what the failed claims say."""
