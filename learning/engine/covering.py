"""What to say of a demand that is already written down. Only asking since then is asking in spite of it."""

from dataclasses import dataclass

from smlearn_base.words import Words


@dataclass(frozen=True)
class Asks:
    """A group's events, by whether their session had the instruction. The rest came before it."""

    since: int = 0
    undated: int = 0
    unloaded: int = 0
    file: str = ""
    unseen_by: Words | None = None  # the agents used here that do not load it

    def complaint(self, covered: str) -> Words | None:
        if self.unloaded and self.unseen_by:
            return Words(
                "You asked {times:time|times} for what {file} says, which {agents} does not load "
                "(`smlearn instructions` offers the fix): {covered}",
                times=self.unloaded,
                file=self.file,
                agents=self.unseen_by,
                covered=covered,
            )
        if self.since:
            return Words(
                "This is already written down, yet you had to ask {times:time|times}: {covered}",
                times=self.since,
                covered=covered,
            )
        if self.undated:
            return Words(
                "This is already written down. You asked {times:time|times}, perhaps before you wrote it: {covered}",
                times=self.undated,
                covered=covered,
            )
        return None
