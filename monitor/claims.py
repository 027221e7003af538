"""A claim is an agent handing work back as done. Its confidence is inferred from its wording, never stated."""

WORDINGS = {"sure": 0.95, "plain": 0.8, "hedged": 0.6}
DOMAIN_PREFIX = "claims/"
