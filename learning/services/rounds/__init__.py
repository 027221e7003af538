"""One round, from its questions to its audit."""
