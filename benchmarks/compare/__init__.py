"""Compares osc with the MPI libraries on this machine: the program behind `./dev bench`."""
