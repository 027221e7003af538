"""Writes inside a transaction, which every layer above shares."""
