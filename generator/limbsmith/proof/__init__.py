"""Proves emitted routines right for all inputs, from their text alone."""
