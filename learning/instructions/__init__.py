"""The person's own instructions: what they are, since when, who loads them, and the verdict on each. No Django."""
