"""The error function and the normal distribution."""
