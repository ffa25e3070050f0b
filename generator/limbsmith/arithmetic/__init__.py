"""Modular arithmetic on numbers that one thread holds in registers."""
