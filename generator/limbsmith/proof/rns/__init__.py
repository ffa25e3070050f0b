"""Proves the routines of the strategy rns, one residue at a time and for each possible prime."""
