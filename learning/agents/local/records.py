"""A spooled record, checked. On a team's server it comes from another machine."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from learning.agents.limits import MOST_MESSAGE_CHARACTERS, MOST_NAME_CHARACTERS, MOST_RULE_IDS
from smlearn_base.errors import Refused

Name = Annotated[str, StringConstraints(max_length=MOST_NAME_CHARACTERS, pattern=r"^[^\x00]*$")]
RuleIds = Annotated[list[Name], Field(max_length=MOST_RULE_IDS)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Tally = Annotated[list[Count], Field(min_length=3, max_length=6)]  # as `Watch` counts
YEAR_1972, YEAR_2199 = 63_072_000, 7_226_582_400  # within the years that an event may have


class Record(BaseModel):
    v: Literal[1] = 1
    kind: Literal["start", "message", "turn", "end", "command"]
    at: float = Field(ge=YEAR_1972, lt=YEAR_2199)  # seconds since 1970
    session: Name = Field(min_length=1)
    agent: Name = ""
    target: Name = ""
    text: str = Field("", max_length=MOST_MESSAGE_CHARACTERS, pattern=r"^[^\x00]*$")
    given: RuleIds | None = None
    left_out: RuleIds = []
    command: Name = ""
    guards: Annotated[dict[Name, Tally], Field(max_length=MOST_RULE_IDS)] = {}
    transcript: str = Field("", max_length=4096, pattern=r"^[^\x00]*$")  # a path on the hook's machine

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC).astimezone()

    @property
    def key(self) -> str:
        """The same words in one session are one message; a command is one each time that it is typed."""
        parts = (self.session, self.target, self.text, self.command and f"{self.command} {self.at}")
        return "hook-" + sha256("\n".join(parts).encode()).hexdigest()[:20]


def parse_record(fields: object) -> Record:
    try:
        return Record.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'])) or 'record'}: {fault['msg']}"
        raise Refused("a hook's record was skipped, {cause}", cause=cause) from error
