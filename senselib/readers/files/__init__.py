"""Listing, opening and splitting files, whatever they hold."""
