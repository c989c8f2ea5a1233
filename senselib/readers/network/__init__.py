"""Taxonomies, ontologies and wordnets in one neutral form."""
