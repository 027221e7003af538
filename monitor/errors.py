from smlearn_base.words import Words


class BadInput(ValueError):
    """What was given cannot be used, and nothing was stored. The message names the cause."""

    def __init__(self, words: Words) -> None:
        super().__init__(str(words))
        self.words = words

    def in_row(self, row: int) -> "BadInput":
        return BadInput(Words("row {row}: {cause}", row=row, cause=self.words))


class UnknownDecision(BadInput):
    """No decision that the caller may see has this id."""
