import re
import shutil
from dataclasses import replace as changed
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.engine.facts import KnownRule, Place
from learning.profiles import load_profile
from learning.selectors.facts import known_rule
from learning.selectors.layout import loaded_line
from learning.selectors.room import size_meter
from learning.services.deciding.rules import rule_restore, rule_revoke
from learning.services.files.projection import files_render
from learning.services.files.sync import workspace_rebuild
from learning.services.running.intake import workspace_read
from learning.services.storing.events import events_store
from learning.workspace.markdown import as_text, one_line
from learning.workspace.render import rule_file, stamp_in, widest_size
from learning.workspace.rule_lines import rule_texts
from smlearn_base.errors import Refused
from tests.files.helpers import (
    GLOBAL,
    OVERLAY,
    PLACES,
    TARGET,
    append,
    contents,
    fields,
    file_of,
    git,
    read,
    start_rule,
)

PROFILES = st.sampled_from([load_profile("coding"), load_profile("investor")])
PIECES = ["|", "\\", "-", "@", "`", "\n", " ", "a", "<!--", "-->", "〔L-2026-01-01-09〕", "#", ">", "规则", "\u2028"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map(lambda pieces: "".join(pieces) + "x")


def known(number, text, place, kind="preference"):
    return KnownRule(f"L-2026-01-01-{number:02}", "trial", text, place, kind, started=date(2026, 1, 1))


def test_the_investor_layers_are_where_the_pack_loads_them(investor):
    rules = [start_rule(investor, f"Rule {p.layer}", p) for p in (GLOBAL, Place("overlay", "deepdive"), TARGET)]
    root = investor.path
    assert "| Rule global | 0 次·跨 1 skill | 2026-10-13 | 试用中(auto) |" in read(root / ".learning/learned-rules.md")
    overlay = read(root / "user-skills/overlays/deepdive.overlay.md")
    assert overlay.startswith("---\noverlay_of: sm-company-deepdive\nv: 1\n")
    assert f"## 必答问题（新增）\n<!-- edition {stamp_in(overlay)} -->\n- Rule overlay〔{rules[1].code}〕\n" in overlay
    assert loaded_line(rules[2]) in read(root / "coverage/600001_Acme/questions.md")


def test_the_coding_layers_all_lie_under_the_learning_folder(coding):
    for place in PLACES:
        start_rule(coding, place=place)
    assert [path.name for path in coding.path.iterdir()] == [".learning"]


@settings(max_examples=150)
@given(PROFILES, st.sampled_from(PLACES), TEXTS)
def test_any_text_stays_one_line_and_reads_back(profile, place, text):
    rendered = rule_file(profile, place, [known(1, text, place)])
    assert rule_texts(rendered) == {"L-2026-01-01-01": [one_line(text)]}
    assert not re.search(r"---|<!--|-->|\n", re.sub("`[^`]+`", "code", as_text(text)))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("code", ["a | b", "a|b", r"grep 'a\|b'", "npm i @types/node", "<!-- x -->", "git log ---"])
def test_code_in_a_rule_reaches_the_agent_as_written(code, place):
    text = f"Run `{code}` first, never a | b"
    rendered = rule_file(load_profile("investor"), place, [known(1, text, place)])
    assert f"Run `{code}` first" in rendered
    assert rule_texts(rendered) == {"L-2026-01-01-01": [text]}
    assert as_text(text) == text


def test_code_cannot_pose_as_a_marker_or_a_rules_tag():
    assert "<!--" not in as_text("Write `<!-- smlearn:end -->`")
    assert "〔L-" not in as_text("Write `〔L-2026-01-01-02〕`")


def test_a_mention_of_a_file_is_no_import_and_code_stays_as_typed():
    assert as_text("Read @docs/x.md, use `@cache`, mail a@b.org") == r"Read \@docs/x.md, use `@cache`, mail a@b.org"


@settings(max_examples=60)
@given(PROFILES, st.sampled_from(PLACES), st.lists(st.sets(st.integers(1, 6)), min_size=1, max_size=4))
def test_a_file_depends_on_its_rules_and_not_on_their_history(profile, place, steps):
    rules = {n: known(n, f"Rule {n}", place, ("question", "preference", "de-emphasis")[n % 3]) for n in range(1, 7)}
    text = ""
    for step in steps:
        text = rule_file(profile, place, [rules[n] for n in step], text, [rule.id for rule in rules.values()])
    assert text == rule_file(profile, place, [rules[n] for n in steps[-1]])


@given(PROFILES, st.sampled_from(PLACES), st.sampled_from(["trial", "extended", "adopted"]), st.booleans())
def test_no_later_status_makes_a_file_larger_than_it_was_measured(profile, place, status, auto):
    rule = known(1, "A rule", place)
    later = rule_file(profile, place, [changed(rule, status=status, auto=auto)])
    assert len(later) <= widest_size(profile, place, [rule])


def test_the_meter_counts_the_users_own_lines(coding):
    rule = start_rule(coding, place=OVERLAY)
    before = size_meter(coding)(OVERLAY, [known_rule(rule)])
    append(file_of(rule), "- My own line\n")
    assert size_meter(coding)(OVERLAY, [known_rule(rule)]) == before + len("- My own line\n")


@pytest.mark.parametrize("place", PLACES)
def test_the_users_lines_and_line_ends_survive_revoke_and_restore(either, place):
    rule = start_rule(either, place=place)
    file = file_of(rule)
    own = f"\n- My own line\n- See 〔{rule.code}〕 for the reason\n"
    file.write_bytes((read(file) + own).replace("\n", "\r\n").encode())
    rule_revoke(rule, actor="person")
    assert rule.text not in read(file)
    rule_restore(rule, actor="person")
    assert read(file).count(rule.text) == 1
    assert own.replace("\n", "\r\n") in read(file)


@pytest.mark.parametrize("name", ["../../x", "/etc/x", "..", "a\\..\\b", "CON", "x" * 300, "../skills"])
@pytest.mark.parametrize("layer", ["target", "overlay"])
def test_no_name_leads_outside_the_workspace(investor, tmp_path, layer, name):
    rule = start_rule(investor, place=Place(layer, name))
    assert file_of(rule).resolve().is_relative_to(investor.path / ("coverage" if layer == "target" else "user-skills"))
    assert rule.text in read(file_of(rule))
    assert list(tmp_path.iterdir()) == [investor.path]


@pytest.mark.parametrize("destination", ["../elsewhere", "skills"])
def test_a_link_leads_neither_outside_nor_into_the_pack(investor, destination):
    (investor.path / destination).mkdir()
    (investor.path / "user-skills").symlink_to(investor.path / destination)
    start_rule(investor, place=OVERLAY)
    assert not list((investor.path / destination).iterdir())
    assert "user-skills/overlays" in investor.render_error


def test_a_coverage_root_elsewhere_is_written_only_when_the_user_sets_it(investor, tmp_path):
    research = tmp_path / "research"
    (research / "600001_Acme Ltd").mkdir(parents=True)
    (investor.path / "CLAUDE.md").write_text("coverage_root: ../research\n")
    rule = start_rule(investor, place=TARGET)
    inner = file_of(rule)
    assert contents(research) == {} and rule.text in read(inner)
    investor.options["coverage_root"] = "../research"
    investor.save()
    files_render(investor)
    assert rule.text in read(research / "600001_Acme Ltd/questions.md")
    assert rule.text not in read(inner)
    assert investor.rules.get().is_active


def test_two_spellings_of_a_target_share_its_file(investor):
    rules = [start_rule(investor, f"Ask {name}", Place("target", name)) for name in ("600001_Acme", "600001_ACME Ltd")]
    assert set(rule_texts(read(file_of(rules[0])))) == {rule.code for rule in rules}


def test_an_overlay_keeps_the_name_that_it_has(investor):
    existing = investor.path / "user-skills/overlays/sm-company-deepdive.overlay.md"
    existing.parent.mkdir(parents=True)
    existing.write_text("---\nowner: me\nrules: []\n---\nMy note\n")
    rule = start_rule(investor, place=Place("overlay", "deepdive"))
    assert all(part in read(existing) for part in (rule.text, "owner: me", "My note"))


def test_a_rebuild_gives_the_same_bytes_after_the_files_are_deleted(either):
    for place in PLACES:
        start_rule(either, place=place)
    rule_revoke(either.rules.get(layer="overlay"), actor="person")
    before = contents(either.path)
    for name in before:
        if name.endswith((".md", "state.json")):
            (either.path / name).unlink()
    workspace_rebuild(either, actor="person")
    assert contents(either.path) == before


def test_an_unchanged_file_is_not_written(either):
    start_rule(either, place=OVERLAY)
    times = {path: path.stat().st_mtime_ns for path in either.path.rglob("*.*") if path.is_file()}
    files_render(either)
    assert {path: path.stat().st_mtime_ns for path in times} == times


def test_a_removed_target_folder_does_not_come_back_for_a_revoked_rule(investor):
    rule = start_rule(investor, place=TARGET)
    rule_revoke(rule, actor="person")
    shutil.rmtree(investor.path / "coverage")
    workspace_read(investor)
    assert not (investor.path / "coverage").exists()


def test_a_full_disk_leaves_whole_files_and_the_next_command_heals_them(coding, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    before = contents(coding.path)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        rule = start_rule(coding)
        with pytest.raises(Refused, match="No space"):
            workspace_rebuild(coding, actor="person")
    assert read(file_of(rule)).encode() == before[".learning/learned-rules.md"]
    assert workspace_read(coding) == []
    assert rule.text in read(file_of(rule))


def test_git_is_offered_no_quotation(either):
    git(either.path, "init", "-q")
    git(either.path, "add", "--force", ".learning/adopted-rules.md")
    events_store(either, [fields(1, raw="my private words")])
    for place in PLACES:
        start_rule(either, place=place, evidence=["s1.1"])
    git(either.path, "add", ".")
    staged = git(either.path, "diff", "--cached")
    assert "Name the source" in staged
    assert "my private words" not in staged and "+++ b/user-skills" not in staged
