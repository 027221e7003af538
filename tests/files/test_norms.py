from pathlib import Path

from learning.selectors.norms import known_targets, norms_of, skill_questions, target_sector
from learning.services.running.workspaces import workspace_register
from tests.files.helpers import append, said


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def test_norms_leave_out_managed_blocks_and_delivered_files(coding):
    write(coding.path / "AGENTS.md", "\ufeff# House\r\n\r\n- Use uv\r\n")
    before = norms_of(coding)
    append(coding.path / "AGENTS.md", "<!-- smlearn:begin -->\n- Ours\n<!-- smlearn:end -->\n")
    append(coding.path / "AGENTS.md", "<!-- INVESTOR_HARNESS:BEGIN v1 -->\nTheirs\n<!-- INVESTOR_HARNESS:END -->\n")
    write(coding.path / ".claude/rules/smlearn.md", "- Ours too\n")
    assert norms_of(coding) == before
    assert before.lines == ("Use uv",)
    append(coding.path / "AGENTS.md", "1. Write tests first\n")
    assert norms_of(coding).digest != before.digest


def test_a_file_outside_is_a_norm_only_when_the_user_names_it(coding, tmp_path):
    write(tmp_path / "private.md", "Never use tabs\n")
    (coding.path / "CLAUDE.md").symlink_to(tmp_path / "private.md")
    assert norms_of(coding).lines == ()
    coding.options["norms"] = "../private.md"
    assert norms_of(coding).lines == ("Never use tabs",)


def test_a_norms_file_that_cannot_be_read_is_named(db, folder):
    (folder / "CLAUDE.md").write_bytes("总是先写测试".encode("gbk"))
    assert "CLAUDE.md is not UTF-8" in said(workspace_register(folder).notes)


def test_the_packs_example_counts_only_once_edited(investor):
    pack = Path.home() / "investor-harness"
    write(pack / "skills/sm-thesis/SKILL.md", "")
    write(pack / "setup/workspace/user-templates/daily-briefing.md.template", "An example\n")
    write(investor.path / "user-templates/daily-briefing.md", "An example\n")
    assert norms_of(investor).lines == ()
    append(investor.path / "user-templates/daily-briefing.md", "My change\n")
    assert norms_of(investor).lines == ("An example My change",)


def test_a_skills_questions_come_from_it_and_the_skill_that_it_extends(investor, tmp_path):
    assert skill_questions(investor, "deepdive") == []
    parent = "## 核心问题\n- Not this\n## 必答问题（v0.9）\n1. How does it earn?\n## 输出格式\n- Nor this\n"
    write(tmp_path / "my pack/skills/sm-company-deepdive/SKILL.md", parent)
    write(investor.path / "CLAUDE.md", f"| skills | `{tmp_path / 'my pack'}/skills/` |\n")
    write(
        investor.path / "user-skills/esg/SKILL.md", "---\nextends: sm-company-deepdive\n---\n## 检查重点\n- Emissions\n"
    )
    assert skill_questions(investor, "esg") == ["Emissions", "How does it earn?"]


def test_a_sector_is_found_by_ticker_and_may_be_unknown(taken_over):
    write(taken_over.path / "coverage/HK-IPO/9999_New/INDEX.md", "# A placeholder\n")
    (taken_over.path / "coverage/monitoring").mkdir()
    assert known_targets(taken_over) == ["689901_澄川微电", "9999_New"]
    assert [target_sector(taken_over, name) for name in ("689901_澄川", "9999_New", "../x")] == ["半导体", "", ""]
