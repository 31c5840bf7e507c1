"""The research pipeline: its stages, preregistered tests, locks, verifier and report."""
