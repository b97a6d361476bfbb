"""Mend what the checks report, so that the target draws what a port without limits draws."""
