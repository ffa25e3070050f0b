"""Runs emitted PTX without a GPU, many threads at a time."""
