"""Passes that turn the code of one invocation into the code of a dispatch."""
