"""The trigonometric functions and their inverses."""
