"""Turns what a warp does together into straight-line programs, one for each number."""
