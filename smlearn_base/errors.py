from smlearn_base.words import Words


class Refused(Exception):
    """Something that was asked for cannot be done, and nothing was changed. The message names the cause."""

    def __init__(self, message: Words | str, /, **values: object) -> None:
        self.words = message if isinstance(message, Words) else Words(message, **values)
        super().__init__(self.words.en)


class Stale(Refused):
    """What the caller saw has changed since."""


class Busy(Refused):
    """Another round is running in this workspace."""
