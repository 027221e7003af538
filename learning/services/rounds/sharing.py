"""Having the judge word a rule for the team, when its wording is one member's own sentence."""

from contextlib import suppress

from learning.models import Workspace
from learning.services.changes import changing
from learning.services.judging.asking import Asking
from learning.services.judging.drafts import rewrite_ask
from learning.services.rounds.trials import drafted_rewrite
from learning.services.storing.private_words import SHARE, authors_quoted
from learning.services.storing.sharing import rule_share
from learning.services.storing.transactions import LEARNER
from smlearn_base.errors import Refused


def wordings_share(workspace: Workspace, asker: Asking) -> None:
    """A rule that the judge cannot word without quoting goes on waiting for its author or an owner."""
    if not (workspace.is_team and asker.expects_answers):
        return
    waiting = workspace.rules.filter(proposals__kind=SHARE, proposals__status="open").order_by("code")
    for rule in waiting:
        rewrite_ask(rule, asker, for_team=True)
        if (text := drafted_rewrite(rule)) and not authors_quoted(rule, text):
            with suppress(Refused), changing(workspace):  # its file may be full
                if unchanged := waiting.filter(pk=rule.pk, text=rule.text).first():
                    rule_share(unchanged, text, actor=LEARNER)
