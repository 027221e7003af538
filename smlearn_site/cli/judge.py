"""An agent or a person as the judge."""

from typing import TYPE_CHECKING, BinaryIO

import click

from learning.workspace.safe_files import decoded
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.boot import boot
from smlearn_site.cli.common import in_workspace, json_option, say, say_json, warn

if TYPE_CHECKING:
    from learning.models import Workspace

ANSWER_BYTES = 1_000_000


@click.group()
def judge() -> None:
    """List and answer the judge's questions."""


@judge.command()
@json_option
@in_workspace
def pending(workspace: "Workspace", as_json: bool) -> None:
    """Print the questions that can be answered now, always as a JSON array. Each explains itself."""
    from learning.services.running.pending import questions_pending

    questions = questions_pending(workspace, with_guards=True)
    say_json(questions)
    if not questions and workspace.round_wanted:
        warn(Words("No question is open. `smlearn learn` acts on the answers, and may raise more."))


@judge.command()
@click.argument("code", metavar="ID")
@click.argument("file", type=click.File("rb"), default="-")
@in_workspace
def answer(workspace: "Workspace", code: str, file: BinaryIO) -> None:
    """Answer a question with one JSON object, from FILE or stdin."""
    from learning.selectors.lookups import question_get
    from learning.services.judging.questions import question_answer

    question = question_get(workspace, code)
    content = file.read(ANSWER_BYTES + 1)
    if len(content) > ANSWER_BYTES:
        raise Refused("an answer has at most {answer_bytes:,} bytes", answer_bytes=ANSWER_BYTES)
    question_answer(question, decoded(content, "the answer"), actor="command line")
    say(Words("{code} is answered. `smlearn judge pending` shows what comes next.", code=question.code))


@judge.command()
def resume() -> None:
    """Let a judge that was paused after three failures be asked again."""
    boot()
    from learning.services.deciding.settings import judge_resume

    judge_resume()
    say(Words("The judge will be asked again."))
