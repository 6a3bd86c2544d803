"""The three forms of GELU, and their gated units."""

__all__: list[str] = []
