"""A workspace's files: reading what others wrote to them, and writing them from the database."""
