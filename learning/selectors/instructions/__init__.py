"""The person's own instructions, and how they and the learned rules are obeyed."""
