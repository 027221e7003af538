"""The demo. Its ledgers and recorded answers are model-written and model-labelled, and its trials are simulated."""
