"""Writing the files from the database, after taking in the person's edits of them."""
