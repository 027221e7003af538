from monitor.wording import Phrase
from monitor.wording import Phrase as _


class BadInput(ValueError):
    """What was given cannot be used, and nothing was stored. The message names the cause."""

    def __init__(self, phrase: Phrase) -> None:
        super().__init__(str(phrase))
        self.phrase = phrase

    @property
    def zh(self) -> str:
        return self.phrase.in_language("zh")

    def in_row(self, row: int) -> "BadInput":
        return BadInput(_("row %(row)s: %(cause)s", row=row, cause=self.phrase))


class UnknownDecision(BadInput):
    """No decision that the caller may see has this id."""
