from pathlib import Path

import pytest

from learning.project.guard_file import guards_in
from learning.project.writing import with_guards
from smlearn_base.errors import Refused
from tests.sharing.conftest import NO_LOG, TEXT, table


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("paths =", "pahts =", ":12: A guard has no field 'pahts'. Use: paths"),
        ('"block"', '"loud"', ":10: `level` must be one of"),
        ('"edit"', '"edits"', ":11: `on` must be"),
        ('"block"', "block", ":10: 'level = block' is not valid TOML"),
        ("($$$)", "($$$", ":13: `code` must be one whole expression"),
        ("*.ts", "*.sql", ":13: `code` cannot read such files"),
        ('code = "console.log($$$)"', 'matching = "(?=a)"', ":13: `matching` is not a valid regular expression"),
        ('id = "no-log"\n', "", ":7: `id` must be"),
        ('"no-log"', '"L-2026-01-01-01"', ":8: `id` must be"),
        (f'"{TEXT}"', "7", ":9: `text` must state the rule"),
        ('["*.ts"]', "[" * 3_000, ":13: "),
        ("[[guard]]", "[[guards]]", ":7: 'guards' means nothing here"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_names_its_line_and_field_and_the_other_guards_go_on(old, new, said):
    first = table("first", guard={"on": "edit", "paths": ["dist/"]})
    guards, faults = guards_in((first + table().replace(old, new) + table("last")).encode())
    assert [guard.code for guard in guards] == ["first", "last"]
    assert len(faults) == 1 and faults[0].en.startswith(f".smlearn.toml{said}")


def test_what_people_wrote_is_kept_and_sharing_twice_changes_nothing():
    theirs = "\ufeff" + f"# Ours\n{table('dist', 'Not dist.', guard={'on': 'edit', 'paths': ['dist/']})}".replace(
        "\n", "\r\n"
    )
    shared = with_guards(theirs, TEXT, [("remind", NO_LOG)])
    assert shared.startswith(theirs) and "\n" not in shared.replace("\r\n", "")
    assert with_guards(shared, "My own words.", [("observe", NO_LOG)]) == shared

    renamed = shared.replace('"log-through-the-logger"', '"no-log"  # short')
    narrower = with_guards(renamed, TEXT, [("ask", NO_LOG | {"paths": ["src/"]})])
    assert narrower == renamed.replace('["*.ts"]', '["src/"]').replace(
        f'{TEXT}"\r\nlevel = "remind"', f'{TEXT}"\r\nlevel = "ask"'
    )


def test_any_text_comes_back_as_it_was_written():
    text, guard = '不要用 "打印"，也不要 \\ [[guard]]', {"on": "edit", "matching": r"\bprint\("}
    (read,), faults = guards_in(with_guards(None, text, [("remind", guard)]).encode())
    assert (read.text, read.definition, faults) == (text, guard, [])
    with pytest.raises(Refused, match=r"toml:1: .* not valid TOML"):
        with_guards("guard", text, [("remind", guard)])


def test_this_repositorys_own_file_is_sound():
    guards, faults = guards_in((Path(__file__).parents[2] / ".smlearn.toml").read_bytes())
    assert guards and faults == []
