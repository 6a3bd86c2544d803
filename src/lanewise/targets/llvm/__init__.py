"""LLVM assembly with explicit vectors, for CPUs."""
