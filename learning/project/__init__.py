"""The guards that a repository carries in `.smlearn.toml`, and holding a change to them. Nothing here needs Django."""
