"""One module for each command of `limbsmith`, with its options."""
