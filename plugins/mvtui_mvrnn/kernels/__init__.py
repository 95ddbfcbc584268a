"""The numerical kernels: plain Python functions over preallocated arrays, which numba can compile."""
