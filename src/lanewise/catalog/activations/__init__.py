"""The activations of neural networks."""

__all__: list[str] = []
