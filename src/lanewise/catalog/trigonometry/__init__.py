"""The trigonometric functions and their inverses."""

__all__: list[str] = []
