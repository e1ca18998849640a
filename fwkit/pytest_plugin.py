"""Fixtures for users' tests. pytest loads this on every run, so it imports nothing heavy."""
