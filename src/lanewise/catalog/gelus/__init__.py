"""The Gaussian error linear unit, its two approximations, and their gated units."""
