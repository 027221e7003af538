from smlearn_base.words import Words


class Refused(Exception):
    """Something that was asked for cannot be done, and nothing was changed. The message names the cause."""

    def __init__(self, en: str, zh: str = "") -> None:
        super().__init__(en)
        self.words = Words(en, zh or en)


class Stale(Refused):
    """What the caller saw has changed since."""


class Busy(Refused):
    """Another round is running in this workspace."""
