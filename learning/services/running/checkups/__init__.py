"""The newcomer's checkup: a look that needs no model, a reading by the judge, and what one answer then starts."""
