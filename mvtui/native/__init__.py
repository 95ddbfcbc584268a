"""Compiled kernels that start fast: numba compiles them once, and llvmlite loads the cached code."""
