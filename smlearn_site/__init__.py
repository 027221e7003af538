import learning  # noqa: F401  (it keeps the old import paths of this package working too)
