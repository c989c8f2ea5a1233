"""The topic method (Briakou et al. 2019)."""
