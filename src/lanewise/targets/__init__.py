"""IR to text, for each language. Nothing here knows a function by name."""
