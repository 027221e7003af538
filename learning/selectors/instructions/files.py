"""Each instruction file as a whole: who loads it, what that costs, and how its instructions stand."""

from dataclasses import dataclass
from math import ceil

from learning.instructions.files import InstructionFile
from learning.selectors.instructions.reports import readers_named
from learning.selectors.instructions.sessions import Audience, Reader
from learning.selectors.instructions.standings import Standing
from learning.selectors.instructions.written import shown_name
from smlearn_base.words import Words

CHARACTERS_A_TOKEN = 4  # and about one for each Chinese character


@dataclass(frozen=True)
class FileSummary:
    file: InstructionFile
    standings: list[Standing]  # those that stand in it
    loaded_by: list[Reader]
    missed_by: list[Reader]

    @property
    def name(self) -> str:
        return shown_name(self.file.name)

    @property
    def tokens(self) -> int:
        wide = sum(character >= "\u2e80" for character in self.file.text)
        return wide + ceil((len(self.file.text) - wide) / CHARACTERS_A_TOKEN)

    @property
    def words(self) -> Words:
        figures = {"count": len(self.standings), "tokens": self.tokens}
        if self.file.fault:
            return Words("It cannot be read.")
        if self.missed_by and not self.loaded_by:
            agents = readers_named(self.missed_by)
            return Words(
                "{count:instruction|instructions}, not loaded by {agents}.", count=len(self.standings), agents=agents
            )
        if self.file.scope:
            return Words(
                "{count:instruction|instructions}, about {tokens:,} tokens in sessions that work in {scope}.",
                scope=Words.listed(one.strip("/") for one in self.file.scope),
                **figures,
            )
        return Words("{count:instruction|instructions}, about {tokens:,} tokens in every session.", **figures)


def file_summaries(audience: Audience, standings: list[Standing]) -> list[FileSummary]:
    summaries = []
    for file in audience.files:
        its = [one for one in standings if one.written and any(at["file"] == file.name for at in one.written.places)]
        loading = [reader for reader in audience.readers if file.name in audience.loads(reader)]
        if its or file.fault:
            summaries.append(FileSummary(file, its, loading, [one for one in audience.readers if one not in loading]))
    return summaries
