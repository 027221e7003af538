"""A form shows what will happen before it does, and checks what it saves."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from learning.agents.connected import connected_agents
from learning.models import Workspace
from learning.selectors.guards import instruction_get
from learning.selectors.settings import user_settings
from learning.services.deciding.guards import guard_set
from learning.services.running.connecting import agent_connect
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run
from learning.services.running.workspaces import workspace_find, workspace_register
from tests.pages.furniture import CHANGELOG, CHANGELOG_GUARD, ask, learn, url


def told(client, address, **posted):
    return " ".join(map(str, client.post(address, posted, follow=True).context["messages"]))


@pytest.mark.parametrize(
    ("mistyped", "cause"), [({"coverage_root": "covrage"}, "no folder"), ({"pack": "."}, "no Investor Harness skills")]
)
def test_a_mistyped_folder_is_refused_and_nothing_else_is_saved(client, investor, mistyped, cause):
    (investor.path / "house.md").write_text("- Be brief")
    assert cause in told(client, url(investor, "paths-save"), norms="house.md", **mistyped)
    investor.refresh_from_db()
    assert not investor.options.keys() & {"norms", *mistyped}


def test_saving_a_judge_tells_of_a_missing_program_and_of_a_dropped_key(client, coding):
    save = url(coding, "judge-save")
    assert "no program no-such-judge" in told(client, save, kind="command", command="no-such-judge -p")
    endpoint = {"kind": "endpoint", "model": "m", "url": "http://127.0.0.1:1/v1"}
    assert "deleted" not in told(client, save, **endpoint, key="first") + told(client, save, **endpoint)
    assert "deleted" not in told(client, save, **endpoint | {"url": "http://127.0.0.1:2/v1"}, key="second")
    assert "A new address needs its key again" in told(client, save, **endpoint)
    assert user_settings()["judge.url"] == endpoint["url"]


def test_a_removed_subfolder_falls_to_the_workspace_around_it(client, coding):
    (inner := coding.path / "src").mkdir()
    assert client.post(reverse("learning:folder-add"), {"folder": inner}).context["parent"] == coding.path
    assert Workspace.objects.count() == 1
    client.post(reverse("learning:folder-add"), {"folder": inner, "alone": ""})
    added = workspace_find(inner)
    agent_connect(added, "claude-code")
    assert "nothing was removed" in told(client, url(added, "workspace-remove"), name="other")
    assert "no longer a workspace" in told(client, url(added, "workspace-remove"), name="src")
    assert workspace_find(inner) == Workspace.objects.get() == coding
    assert not connected_agents(inner)


def test_rules_outlast_a_change_of_profile_and_a_removal(client, coding):
    learn(coding, CHANGELOG, home="general")
    for profile in ("investor", "coding"):
        told(client, url(coding, "profile-save"), profile=profile)
        assert Workspace.objects.get().profile_name == profile and coding.rules.get().is_active
    told(client, url(coding, "workspace-remove"), name=coding.name)
    assert workspace_register(coding.root).workspace.rules.get(status="trial").text == CHANGELOG


@pytest.mark.parametrize("own_words", ["", "先给结论，再给图表"])
def test_adopting_a_group_starts_the_rule_that_the_form_showed(client, investor, own_words):
    ask(investor, "结论放最前面", 2, home="sm-earnings-preview", scene="外发")
    round_run(investor, actor="person")
    group = investor.intents.get()
    shown, places = client.get(url(investor, "group", group.pk)).context["adoption"]
    assert "外发" in shown.text and [place.layer for place in places] == ["overlay", "global"]
    layer = "global" if own_words else "overlay"
    client.post(url(investor, "group-adopt", group.pk), {"text": own_words or shown.text, "layer": layer})
    rule = investor.rules.get()
    assert (rule.text, rule.layer, bool(rule.conditions)) == (own_words or shown.text, layer, not own_words)


def test_a_group_that_only_waits_for_the_next_round_says_so(coding):
    for text in ("Sort imports", "Link the ticket", "Explain each flag", "Prefer dataclasses"):
        ask(coding, text, 3)
    round_run(coding, actor="person")
    assert "next round" in coding.intents.get(waiting_for="slot").lack["en"]


def test_a_forms_errors_name_its_own_fields_and_no_flag(client, coding):
    rule = learn(coding, CHANGELOG)
    said = told(client, url(coding, "guard-save", rule.code), on="finish")
    assert "“Unless such a file was edited too”" in said and "unless_" not in said
    upload = SimpleUploadedFile("list.txt", "问题".encode("gbk"))
    [error] = client.post(url(coding, "teach"), {"file": upload}).context["form"].non_field_errors()
    assert "Name its encoding:" in error


def test_a_change_to_a_guard_names_its_instruction(client, coding):
    (coding.path / "AGENTS.md").write_text("- Mention every change in the notes\n")
    workspace_read(coding)
    written = coding.instructions.get()
    guard_set(instruction_get(coding, written.code), CHANGELOG_GUARD, actor="person")
    assert "Mention every change in the notes" in client.get(url(coding, "changes")).text


def test_the_audit_trail_has_no_history_button_that_lists_nothing(client, coding):
    page = client.get(reverse("admin:learning_rule_change", args=[learn(coding, CHANGELOG).pk])).text
    assert "Follow the trail" in page and "historylink" not in page
