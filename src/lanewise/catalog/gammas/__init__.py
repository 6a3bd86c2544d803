"""The gamma function and its relatives."""

__all__: list[str] = []
