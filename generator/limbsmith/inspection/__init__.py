"""What routines and kernels cost, in PTX and after ptxas."""
