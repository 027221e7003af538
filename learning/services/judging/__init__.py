"""Each kind of question for the judge, and what its answer changes."""
