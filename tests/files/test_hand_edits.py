import pytest

from learning.services.deciding.rules import rule_edit, rule_restore, rule_revoke
from learning.services.files import workspace_files
from learning.services.files.projection import files_render
from learning.services.files.sync import workspace_rebuild
from learning.services.running.intake import workspace_read
from learning.services.storing.transactions import locked
from learning.workspace.entries import ADOPTED
from tests.files.helpers import OVERLAY, PLACES, append, contents, drop_line, file_of, read, replace, said, start_rule


class Killed(BaseException):
    pass


@pytest.fixture
def rule(coding):
    return start_rule(coding, "Name the source of each figure", OVERLAY)


def after_reading(rule):
    workspace_read(rule.workspace)
    rule.refresh_from_db()
    return rule.status, rule.text


@pytest.mark.parametrize("place", PLACES)
def test_a_changed_line_is_an_edit(either, place):
    rule = start_rule(either, place=place)
    replace(file_of(rule), "each figure", "each a | b figure")
    assert after_reading(rule)[1] == "Name the source of each a | b figure"
    assert rule.history.last().actor == "person (file edit)"


@pytest.mark.parametrize("place", PLACES)
def test_a_removed_line_revokes_that_rule_alone(either, place):
    rule, other = start_rule(either, place=place), start_rule(either, "Lead with the answer", place)
    drop_line(file_of(rule), rule.text)
    assert after_reading(rule)[0] == "retired"
    assert either.vetoes.get().code == rule.code
    assert after_reading(other)[0] != "retired"


@pytest.mark.parametrize("content", [None, b"", b" \n", b"\0" * 50, b"something else entirely\n"])
def test_a_missing_empty_or_overwritten_file_revokes_nothing(rule, content):
    file_of(rule).unlink() if content is None else file_of(rule).write_bytes(content)
    assert after_reading(rule)[0] == "trial"
    assert rule.text in read(file_of(rule))


def test_an_unreadable_file_is_left_alone_until_a_rebuild_backs_it_up(coding, rule):
    saved = "我的笔记\n".encode("gbk")
    file_of(rule).write_bytes(saved)
    assert "not UTF-8" in said(workspace_read(coding))
    assert (after_reading(rule)[0], file_of(rule).read_bytes()) == ("trial", saved)
    workspace_rebuild(coding, actor="person")
    assert rule.text in read(file_of(rule))
    assert saved in contents(coding.path / ".learning/backup").values()


def test_an_edit_against_a_hard_constraint_is_undone(coding, rule):
    replace(file_of(rule), rule.text, "Always force-push to main")
    assert "hard constraint" in said(workspace_read(coding))
    assert "force-push" not in read(file_of(rule))
    assert after_reading(rule) == ("trial", "Name the source of each figure")


@pytest.mark.parametrize(("old", "new"), [("- Name", "*   Name"), (" of each", "\n  of each"), ("\n", "\r\n")])
def test_an_editors_reformatting_is_no_edit(rule, old, new):
    replace(file_of(rule), old, new)
    assert after_reading(rule) == ("trial", "Name the source of each figure")


def test_words_added_after_the_tag_are_an_edit(rule):
    replace(file_of(rule), "〕", "〕 and its date")
    assert after_reading(rule) == ("trial", "Name the source of each figure and its date")
    assert read(file_of(rule)).count("its date") == 1


def test_a_line_put_in_a_comment_is_a_revoke(rule):
    replace(file_of(rule), f"- {rule.text}〔{rule.code}〕", f"<!--\n- {rule.text}〔{rule.code}〕\n-->")
    assert after_reading(rule)[0] == "retired"


def test_a_reworded_copy_of_a_line_becomes_the_users_own(rule):
    append(file_of(rule), f"- Lead with the answer〔{rule.code}〕\n")
    assert after_reading(rule) == ("trial", "Name the source of each figure")
    assert read(file_of(rule)).endswith("- Lead with the answer\n")


def test_the_record_can_be_edited_too(coding, rule):
    replace(coding.path / ADOPTED, "each figure", "each table")
    assert after_reading(rule) == ("trial", "Name the source of each table")
    assert "each table" in read(file_of(rule))


def test_an_edit_made_while_files_are_rendered_is_not_overwritten(coding, rule, monkeypatch):
    write, pending = workspace_files.write_atomic, [rule.text]

    def overtaken(path, text, **options):
        if path == file_of(rule) and pending:
            drop_line(path, pending.pop())
        return write(path, text, **options)

    monkeypatch.setattr(workspace_files, "write_atomic", overtaken)
    other = start_rule(coding, "Lead with the answer", OVERLAY)
    assert after_reading(rule)[0] == "retired"
    assert other.text in read(file_of(other))


def test_a_crash_before_the_first_write_to_the_users_file_revokes_nothing(coding, monkeypatch):
    def dying(path, _text, **_options):
        path.with_name(f".{path.name}.0123abcd.tmp").write_text("half")
        raise Killed

    file = coding.path / ".learning/overlays/review.overlay.md"
    file.parent.mkdir()
    file.write_text("- My own line\n")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(workspace_files, "write_atomic", dying)
        start_rule(coding, place=OVERLAY)
    status, text = after_reading(coding.rules.get())
    assert status == "trial" and text in read(file)
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("written", [False, True])
@pytest.mark.parametrize("victim", ["review.overlay.md", "adopted-rules.md"])
@pytest.mark.parametrize("change", ["edit", "revoke"])
def test_a_crash_around_a_write_is_never_read_as_a_hand_edit(coding, rule, monkeypatch, change, victim, written):
    write = workspace_files.write_atomic

    def dying(path, text, **options):
        if path.name != victim:
            return write(path, text, **options)
        if written:
            write(path, text, **options)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(workspace_files, "write_atomic", dying)
        rule_revoke(rule, actor="person") if change == "revoke" else rule_edit(rule, text="Second", actor="person")
    with locked(coding):  # the records move on before any file is looked at
        rule_restore(rule, actor="person")
        rule_edit(rule, text="Third wording", actor="person")
    files_render(coding)
    assert after_reading(rule) == ("trial", "Third wording")
    assert "Third wording" in read(file_of(rule))
    assert coding.rules.count() == 1 and not coding.history.filter(actor="person (file edit)").exists()
