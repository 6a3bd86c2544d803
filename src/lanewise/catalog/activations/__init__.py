"""The activations of neural networks, but for GELU."""
