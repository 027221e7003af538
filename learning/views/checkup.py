"""The checkup as a page: the offer to read the history, what was found, and the one answer."""

from typing import Any

from django.http import HttpResponse

from learning.models import Proposal
from learning.selectors.checkup import Checkup
from learning.selectors.settings import calls_at_once, configured_judge
from learning.services.deciding.settings import setting_set
from learning.services.running.checkups.reading import LATEST_WEEKS, judges_at_hand
from learning.services.running.checkups.starting import checkup_start
from learning.services.running.estimates import USUAL_AT_ONCE, Estimate
from learning.views.common import Visit, action, page
from learning.views.jobs import job_start, jobs_shown
from learning.views.setup import require_own_folder
from smlearn_base.errors import Refused
from smlearn_base.words import Words


@page("owner")
def checkup_page(visit: Visit) -> HttpResponse:
    require_own_folder(visit)
    jobs = jobs_shown(visit, "history")
    is_running = any(job.is_unfinished for job, _ in jobs["jobs"])
    checkup = Checkup(visit.workspace)
    return visit.show("checkup", checkup=checkup, is_running=is_running, offer=_offer(checkup), **jobs)


def _offer(checkup: Checkup) -> dict[str, Any]:
    whole, latest = (Estimate(**checkup.noted.get(name) or {}) for name in ("estimate", "latest"))
    if not (whole.calls or checkup.is_cut_short):
        return {}
    judge = configured_judge()
    presets = [] if judge else [preset() for preset in judges_at_hand()]
    first = judge or next(iter(presets), None)
    at_once = calls_at_once(first) if first else USUAL_AT_ONCE
    shorter = latest.words(at_once) if 0 < latest.tokens < whole.tokens else None
    return {"judge": judge, "presets": presets, "whole": whole.words(at_once), "latest": shorter, "weeks": LATEST_WEEKS}


@action("owner", back="checkup")
def look(visit: Visit) -> str:
    require_own_folder(visit)
    job_start(visit, "history", slow=True)
    return visit.url("checkup")


@action("owner", back="checkup")
def read(visit: Visit) -> None:
    """The person has seen the cost, and agrees."""
    require_own_folder(visit)
    asked = visit.request.POST
    if not configured_judge():
        if asked.get("preset") not in [preset.key for preset in judges_at_hand()]:
            raise Refused("Choose a model in the settings first.")
        setting_set("judge.preset", asked["preset"], actor=visit.actor)
    job_start(visit, "history", slow=True, agreed=True, weeks=LATEST_WEEKS if asked.get("span") == "latest" else None)


@action("owner", back="checkup")
def start(visit: Visit) -> None:
    require_own_folder(visit)
    ticked, checkup = visit.request.POST.getlist, Checkup(visit.workspace)
    shown = dict(one.rpartition(" ")[::2] for one in ticked("rule"))
    offers: list[tuple[Proposal, int]] = [
        (one.offer, int(shown[one.offer.code]))
        for one in checkup.offers
        if one.offer and shown.get(one.offer.code, "").isdecimal()
    ]
    agents = [agent.name for agent in checkup.unconnected if agent.name in ticked("agent")]
    enforced = [one.code for one in checkup.enforceable if one.code in ticked("enforce")]
    if not (offers or agents or enforced):
        raise Refused("Nothing is ticked, so nothing was started.")
    visit.tell(Words.listed(checkup_start(visit.workspace, offers, agents, enforced, actor=visit.actor), "\n"))
