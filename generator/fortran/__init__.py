"""Turns the public headers into the Fortran module."""
