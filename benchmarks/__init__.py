"""Races against other libraries. Run them from the top of the checkout, on a machine that is doing nothing else."""
