"""Erasing a person's words from every row and file."""
