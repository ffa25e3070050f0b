"""PTX as data: instructions, routines, their cost and their text."""
