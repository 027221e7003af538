"""The person's instruction files as they wrote them, with a verdict on each instruction, and the fixes on offer."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpResponse

from learning.guards.wording import LEVEL_EFFECTS
from learning.instructions.history import state_of
from learning.instructions.verdicts import VERDICTS
from learning.selectors.guards import instruction_get
from learning.selectors.instructions.files import FileSummary, file_summaries
from learning.selectors.instructions.project import project_guards
from learning.selectors.instructions.reports import readers_named, reason_of
from learning.selectors.instructions.sessions import Audience
from learning.selectors.instructions.standings import Standing, most_telling_first, standing_of, standings_of
from learning.selectors.obedience import signal_tallies
from learning.selectors.pages.manuscript import passages_of
from learning.services.deciding.instructions import fix_apply, fix_plan
from learning.views.common import Visit, action, page
from learning.views.jobs import jobs_shown
from learning.views.settings import require_superuser
from smlearn_base.errors import Refused
from smlearn_base.words import Words

TELLING = ("stale", "ignored", "works")  # shown above the file; a file that is not loaded is one finding
MOST_FINDINGS = 6


@dataclass(frozen=True)
class Marked:
    """A standing, with what the page says beside it."""

    standing: Standing

    @property
    def reason(self) -> Words:
        return reason_of(self.standing)

    @property
    def has_news(self) -> bool:
        one = self.standing
        return bool(one.guards or one.has_news or one.verdict == "stale")

    @property
    def has_fix(self) -> bool:
        row = self.standing.written
        return bool(row and self.standing.verdict == "stale" and any(row.names_gone.values()))


@page()
def obedience(visit: Visit) -> HttpResponse:
    """The instruction files are the owner's to see."""
    workspace, is_owner = visit.workspace, visit.may("owner")
    audience = Audience(workspace)
    standings = [one for one in standings_of(workspace, audience) if is_owner or _is_for(one, visit.actor)]
    written = [one for one in standings if one.written]
    guarded = most_telling_first(one for one in standings if not one.written)
    rules = visit.rules_in_force().exclude(code__in=[one.code for one in guarded]).order_by("code")
    tallies, totals = signal_tallies(rules), Counter(one.verdict for one in written)
    files = file_summaries(audience, written) if is_owner else []
    findings = [Marked(one) for one in most_telling_first(written) if one.verdict in TELLING]
    shared, faults = project_guards(workspace) if visit.user.is_superuser else ([], [])
    return visit.show(
        "obedience",
        project_guards=shared,
        project_faults=faults,
        levels=LEVEL_EFFECTS.items(),
        totals=[(verdict, totals[verdict]) for verdict in VERDICTS] if written else [],
        unloaded=[found for file in files if (found := _unloaded(file))],
        findings=findings[:MOST_FINDINGS],
        more_findings=findings[MOST_FINDINGS:],
        undated=_why_undated(visit, written),
        files=files,
        guarded=[Marked(one) for one in guarded],
        rules=[(rule, tallies.get(rule.pk)) for rule in rules],
        **_open_file(files, visit.request.GET.get("file", "")),
        **jobs_shown(visit, "history"),
    )


def _is_for(standing: Standing, actor: str) -> bool:
    rule = standing.instruction.rule
    return bool(rule and rule.person in ("", actor))


def _unloaded(file: FileSummary) -> dict[str, Any] | None:
    if not (missed := [one for one in file.standings if one.verdict == "not-loaded"]):
        return None
    return {
        "file": file,
        "count": len(missed),
        "agents": readers_named(missed[0].missed_by),
        "code": missed[0].code,
        "asked": sum(one.asks["unloaded"] for one in missed),
    }


def _why_undated(visit: Visit, written: list[Standing]) -> Words | None:
    if visit.workspace.path and not visit.workspace.demo and written and not any(one.date for one in written):
        try:
            state_of(visit.workspace.path)
        except Refused as refusal:
            return refusal.words
    return None


def _open_file(files: list[FileSummary], name: str) -> dict[str, Any]:
    if not files:
        return {}
    counted = max(files, key=lambda file: sum(bool(one.sessions) for one in file.standings))
    shown = next((file for file in files if file.name == name), counted)
    marks = {
        place["line"]: Marked(one)
        for one in shown.standings
        for place in (one.written.places if one.written else ())
        if place["file"] == shown.file.name
    }
    passages = [(passage, marks.get(passage.line)) for passage in passages_of(shown.file.text)]
    return {"shown": shown, "passages": passages}


def _standing(visit: Visit, code: str) -> Standing:
    """The project's files belong to the machine's own user."""
    require_superuser(visit)
    try:
        return standing_of(instruction_get(visit.workspace, code))
    except Refused:
        raise Http404 from None


@page("owner")
def fix_page(visit: Visit, code: str) -> HttpResponse:
    standing = _standing(visit, code)
    about = {"standing": standing, "reason": reason_of(standing)}
    try:
        fix = fix_plan(standing)
    except Refused as refusal:
        return visit.show("fix", refusal=refusal.words, **about)
    lines = [(line, "" if line[:3] in ("+++", "---") else line[:1]) for line in fix.diff.splitlines()]
    return visit.show("fix", fix=fix, lines=lines, **about)


@action("owner", back="obedience")
def fix(visit: Visit, code: str) -> None:
    standing, seen = _standing(visit, code), visit.request.POST.get("seen", "")
    visit.tell(fix_apply(visit.workspace, standing.code, seen=seen, actor=visit.actor).words)
