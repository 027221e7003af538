import shutil

import pytest

from learning.models import Workspace
from learning.services.deciding.proposals import proposal_decide
from learning.services.deciding.rules import rule_revoke
from learning.services.files.sync import workspace_rebuild
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_find, workspace_register
from learning.workspace.marker import find_root, is_registered, read_marker
from smlearn_base.errors import Refused
from tests.files.helpers import commit_everything, contents, file_of, git, read, said, start_rule

pytestmark = pytest.mark.django_db
OWN_PROFILE = 'extends = "investor"\r\nconstraints = []\r\n[thresholds]\r\nevents = 2\r\n'


def own_profile(folder, text=OWN_PROFILE):
    (folder / ".learning").mkdir(exist_ok=True)
    (folder / ".learning/profile.toml").write_bytes(text.encode("utf-8-sig"))
    return folder / ".learning/profile.toml"


def test_a_plain_folder_gets_the_coding_profile_and_is_found_from_below(folder, home):
    workspace = workspace_register(folder).workspace
    (folder / "src").mkdir()
    assert workspace_find(folder / "src") == workspace
    assert read_marker(folder) == {"id": workspace.uid, "profile": "coding", "language": "en"}
    assert is_registered(str(home), workspace.uid)


def test_an_unregistered_folder_is_refused_and_left_empty(folder):
    with pytest.raises(Refused, match="smlearn init"):
        workspace_find(folder)
    with pytest.raises(Refused, match="no profile 'legal'"):
        workspace_register(folder, profile_name="legal")
    assert not list(folder.iterdir())


def test_a_teams_folder_is_not_taken_over(folder):
    (folder / ".learning").mkdir()
    (folder / ".learning/team.json").write_text("{}")
    with pytest.raises(Refused, match="team's server"):
        workspace_register(folder)


def test_a_moved_folder_is_relinked(coding, tmp_path):
    moved = coding.path.rename(tmp_path / "moved")
    found = workspace_find(moved)
    assert (found.pk, found.path) == (coding.pk, moved)


def test_a_copy_gets_a_new_id_and_its_own_rules(coding, tmp_path):
    rule = start_rule(coding)
    copy = workspace_find(shutil.copytree(coding.path, tmp_path / "copy"))
    workspace_read(copy)
    assert read_marker(copy.root)["id"] == copy.uid != coding.uid
    rule_revoke(copy.rules.get(), actor="person")
    assert rule.text in read(file_of(rule))


def test_a_missing_folder_is_paused_and_not_recreated_and_resumes(coding, tmp_path):
    rule = start_rule(coding)
    away = coding.path.rename(tmp_path / "away")
    rule_revoke(rule, actor="person")
    assert "paused" in said(workspace_read(coding))
    with pytest.raises(Refused, match="missing"):
        workspace_rebuild(coding, actor="person")
    assert Workspace.objects.get().paused and not coding.path.exists()
    away.rename(coding.path)
    workspace_read(coding)
    assert not Workspace.objects.get().paused and rule.text not in read(file_of(rule))


def test_a_new_folder_where_a_moved_one_was_is_another_workspace(coding, tmp_path):
    moved = coding.path.rename(tmp_path / "moved")
    coding.path.mkdir()
    assert workspace_register(coding.path).workspace != coding
    assert workspace_find(moved) == coding


def test_a_deleted_learning_folder_comes_back_from_the_records(coding):
    rule = start_rule(coding)
    shutil.rmtree(coding.path / ".learning")
    workspace_rebuild(workspace_find(coding.path, mend=True), actor="person")
    assert rule.text in read(file_of(rule))


def test_worktrees_share_the_workspace(folder, tmp_path):
    commit_everything(folder)
    git(folder, "worktree", "add", "-q", str(tmp_path / "feature"))
    workspace = workspace_register(tmp_path / "feature").workspace
    assert find_root(str(tmp_path / "feature")) == workspace.root == str(folder)
    assert not (tmp_path / "feature/.learning").exists()


def test_rules_that_came_with_a_clone_arrive_as_proposals(used_folder):
    commit_everything(used_folder)
    workspace = workspace_register(used_folder).workspace
    assert (workspace.rules.count(), workspace.events.count(), workspace.proposals.count()) == (0, 0, 3)
    loaded = [".learning/learned-rules.md", "user-skills/overlays/deepdive.overlay.md"]
    assert not any("L-2026" in read(used_folder / name) for name in loaded)
    assert "founder pledged" in read(used_folder / "coverage/689901_澄川微电/questions.md")
    rule = proposal_decide(workspace.proposals.get(layer="global"), "adopt", actor="person").rule
    assert rule.text in read(file_of(rule))


def test_a_colleagues_line_in_tracked_questions_is_proposed_and_left(used_folder):
    shutil.rmtree(used_folder / ".learning")
    shutil.rmtree(used_folder / "user-skills")
    commit_everything(used_folder)
    before = contents(used_folder / "coverage")
    assert workspace_register(used_folder).workspace.proposals.get().text.startswith("How far is the Hefei line")
    assert contents(used_folder / "coverage") == before


def test_the_person_can_vouch_for_tracked_files(used_folder):
    commit_everything(used_folder)
    workspace = workspace_register(used_folder, trust=True).workspace
    assert (workspace.rules.count(), workspace.events.count(), workspace.proposals.count()) == (5, 21, 0)


def test_a_cloned_spool_is_not_taken_for_typed_text(folder):
    (folder / ".learning/spool").mkdir(parents=True)
    (folder / ".learning/spool/1.json").write_text("{}")
    commit_everything(folder)
    assert workspace_register(folder).notes == []
    assert not (folder / ".learning/spool/1.json").exists()


def test_a_workspaces_own_profile_changes_thresholds_and_removes_no_constraint(folder):
    own_profile(folder)
    profile = workspace_register(folder).workspace.profile
    assert (profile.layout, profile.thresholds.events) == ("harness", 2)
    assert profile.constraints


def test_a_tracked_profile_is_used_only_once_the_person_names_it(folder):
    file = own_profile(folder)
    commit_everything(folder)
    registered = workspace_register(folder)
    assert "tracked by git" in said(registered.notes)
    assert registered.workspace.profile.thresholds.events == 3
    workspace = workspace_register(folder, profile_name=str(file)).workspace
    own_profile(folder, "[thresholds]\nevents = 1\n")
    workspace_read(workspace)
    assert workspace.profile.thresholds.events == 2


@pytest.mark.parametrize(("text", "cause"), [("events = ", "not valid TOML"), ("[caps]\ntrials = 0", "caps.trials")])
def test_a_broken_profile_is_named_and_changes_nothing(coding, text, cause):
    own_profile(coding.path, text)
    assert cause in said(workspace_read(coding))
    assert coding.profile.caps.trials == 15


def test_another_profile_moves_the_rules_without_revoking_them(used_folder):
    workspace_register(used_folder)
    workspace = workspace_register(used_folder, profile_name="coding").workspace
    assert workspace.vetoes.count() == 2
    assert "largest supplier" in read(used_folder / ".learning/overlays/deepdive.overlay.md")
    assert "largest supplier" not in read(used_folder / "user-skills/overlays/deepdive.overlay.md")


def test_init_reports_what_it_took_over_and_rebuild_runs(smlearn, used_folder):
    done = smlearn("init")
    assert "5 条规则、21 条事件、1 个坏行、2 条否决" in done.stdout
    assert "第 19 行" in done.stderr
    assert "match the records" in smlearn("rebuild").stdout
