"""Reading the ledger, the trial log and the profile into the database."""
