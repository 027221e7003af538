import pytest
from django.urls import reverse

from learning.agents.connected import connected_agents
from learning.models import Job
from learning.services.running.jobs import job_run
from smlearn_site.signin import local_user


@pytest.fixture
def visit(client, coding):
    client.force_login(local_user())

    def visit(route, posted=None):
        """The checkup's page once the worker has done what was asked."""
        if posted is not None:
            client.post(reverse(f"learning:{route}", args=[coding.uid]), posted)
        for job in Job.objects.all():
            job_run(job.pk)
        return client.get(reverse("learning:checkup", args=[coding.uid])).content.decode()

    return visit


def test_the_page_shows_the_cost_then_the_findings_and_starts_what_is_ticked(visit, history, judge, coding):
    history()
    assert "Run the checkup" in visit("checkup")
    assert "The last 3 weeks" in visit("read-history", {})
    assert judge.questions == []
    page = visit("checkup-read", {"span": "whole"})
    assert "Please pin the version" in page
    assert "Read my history" not in page
    first, second = coding.proposals.order_by("code")[:2]
    ticked = [f"{first.code} {first.version}", f"{second.code} {second.version + 1}"]
    page = visit("checkup-start", {"rule": ticked, "agent": "claude-code"})
    assert (coding.rules.get().text, connected_agents(coding.path)) == (first.text, ["claude-code"])
    assert "has changed since you saw it" in page


def test_a_reading_that_was_cut_short_can_go_on(visit, history, judge):
    history()
    judge.fails_on = "draft"
    page = visit("checkup-read", {})
    assert "hit your limit" in page
    assert "Go on where it stopped" in page


def test_no_judge_is_set_that_was_not_offered(visit, history):
    assert "Choose a model in the settings first." in visit("checkup-read", {"preset": "elsewhere"})
