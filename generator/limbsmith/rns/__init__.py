"""Arithmetic in a residue number system: each number as its residues modulo many primes."""
