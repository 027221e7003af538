import pytest

from learning.guards.wording import in_brief, in_plain_words
from learning.instructions.bearing import is_material
from learning.instructions.parsing import globs_of, units_of
from learning.instructions.verdicts import Counts, verdict_of
from learning.instructions.wordings import likeness
from learning.judges.offline_guards import evident_guards


@pytest.mark.parametrize(
    ("markdown", "texts"),
    [
        ("- Never run `npm ci`\n  unless I ask.\n- Be brief.", ["Never run `npm ci` unless I ask.", "Be brief."]),
        ("Before committing, run\n`make lint`.", ["Before committing, run `make lint`."]),
        ("<!--\n- Never use tabs.\n\n- Nor spaces.\n-->\nBe <!-- not --> brief.", ["Be brief."]),
        ("Write `<!-- x -->` above it.", ["Write `<!-- x -->` above it."]),
        ("---\npaths: [a]\n---\n@AGENTS.md\nBe brief.", ["Be brief."]),
        ("## Checks\n```sh\nmake a\n\nmake b\n```", ["Checks: `make a`; `make b`"]),
        ("Run these:\n\n```\nmake a\n```\nThen rest.", ["Run these: `make a`", "Then rest."]),
        ("| Do | Why |\n|---|---|\n| a | b |\n| c | d |", ["| a | b |", "| c | d |"]),
        ("- Tests\n  - Mock nothing.\n\n1. One.\n\n   More.", ["Tests", "Mock nothing.", "One. More."]),
        ("<important>\n- Be brief.\n</important>", ["Be brief."]),
        ("1、先跑测试\n2、再提交", ["先跑测试", "再提交"]),
        ("A.\n\n<!-- smlearn:begin -->\n- Ours.\n<!-- smlearn:end -->\n\nB.", ["A.", "B."]),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_instruction_is_one_unit_as_markdown_reads_it(markdown, texts, newline):
    assert [unit.text for unit in units_of(markdown.replace("\n", newline))] == texts


def test_it_carries_its_lines_and_what_stands_above_it():
    *_, unit = units_of("---\na: b\n---\n# Top\n## Old\n## Git\n\nBefore pushing:\n- Run the\n  tests.\n")
    assert (unit.line, unit.last_line, unit.headings, unit.leads) == (9, 10, ("Top", "Git"), ("Before pushing:",))


@pytest.mark.parametrize(
    ("front", "globs"),
    [
        ('paths:\n  - "src/**/*.ts"\n  - lib/*.{a,b}', ("src/**/*.ts", "lib/*.{a,b}")),
        ('paths: ["a/*", "b/*"]', ("a/*", "b/*")),
        ("globs: *.ts,*.tsx\nalwaysApply: false", ("*.ts", "*.tsx")),
        ("globs: *.ts\nalwaysApply: true", ()),
        ('applyTo: "**"', ()),
    ],
)
def test_a_rule_file_names_its_scope(front, globs):
    assert globs_of(f"---\n{front}\n--- \nBe brief.") == globs


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Never run `npm ci`.", "**Never** ever run `npm ci`", True),
        ("Don't touch the caf\u00e9 menu", "Don't touch the cafe\u0301 menu", True),
        (
            "Sign off all commits.",
            "Sign off all commits. The bot rejects those that lack the trailer, as it must.",
            True,
        ),
        ("Run `ruff check` before you commit.", "Always run `ruff check` before committing anything.", True),
        ("Update the snapshot when a page changes", "Update snapshots when changing pages", True),
        ("Run `ruff check` before you commit.", "Fix what `ruff check` reports in changed files.", False),
        ("提交前先跑测试", "每次提交前先跑测试。", True),
        ("Always squash the commits of a branch", "Never squash the commits of a branch", False),
        ("Install the packages with `npm`", "Install the packages with `pnpm`", False),
        ("Write short functions", "Write a changelog entry", False),
    ],
)
def test_a_rewording_is_the_same_instruction_and_another_demand_is_not(old, new, same):
    assert bool(likeness(old, new)) == same


@pytest.mark.parametrize(
    ("before", "since", "more", "verdict"),
    [
        (Counts(9, 40, 30), Counts(9, 40, 0), {"loaded": False, "stale": True}, "not-loaded"),
        (Counts(), Counts(9, 40, 30, 0, 9), {"stale": True}, "stale"),
        (Counts(9, 40, 40), Counts(9, 30, 3, 0, 3), {}, "ignored"),
        (Counts(), Counts(9, 31, 3, 0, 3), {}, "kept"),
        (Counts(), Counts(2, 30, 20, 0, 2), {}, "kept"),
        (Counts(), Counts(), {"asked": 3}, "ignored"),
        (Counts(5, 10, 8), Counts(5, 10, 0), {}, "works"),
        (Counts(5, 10, 2), Counts(5, 10, 0), {}, "kept"),
        (Counts(5, 9, 9), Counts(5, 10, 0), {}, "kept"),
        (Counts(5, 10, 8), Counts(5, 10, 0, 8), {}, "kept"),
        (Counts(5, 90, 90), Counts(5, 9, 0), {}, "unknown"),
    ],
)
def test_the_first_verdict_that_fits_is_given(before, since, more, verdict):
    assert verdict_of(before, since, **more) == verdict


def guards_of(markdown):
    return [
        guard
        for unit in units_of(markdown)
        for guard in evident_guards(unit.text, unit.headings + unit.leads, unit.code)
    ]


@pytest.mark.parametrize(
    ("markdown", "checks"),
    [
        (
            "## Before every commit\n```sh\nmake fmt  # tidy\n$ make lint\npytest -q\n```",
            ["make fmt", "make lint", "pytest"],
        ),
        ("## Before every commit\nCI fails if you skip these:\n```\ncd web && pnpm test\n```", ["pnpm test"]),
        ("Run these before committing:\n```\nmake lint\ngit commit\n```", ["make lint"]),
        ("Before you commit:\n- Run `make lint`\n- Think twice", ["make lint"]),
        ("## 提交前\n```\nmake lint\n```", ["make lint"]),
        ("## Before every commit\nIf you changed the schema:\n```\nmake schema\n```", []),
        ("## Before every commit\nDo not run these:\n```\nmake deploy\n```", []),
        ("## Before every commit\n```python\nassert x == 1\nPrint(x)\n```", []),
        ("## Commands\n```\nmake lint\n```", []),
    ],
)
def test_a_checklist_gets_its_guards_with_no_judge(markdown, checks):
    assert [(one["commands"], one["unless_ran"]) for one in guards_of(markdown)] == [
        (["git commit"], [check]) for check in checks
    ]


@pytest.mark.parametrize(
    ("markdown", "found"),
    [
        ("- Always sign off commits.", {"commands": ["git commit"], "unless_words": ["-s", "--signoff"]}),
        ("- Never pass `--force` when pushing.", {"commands": ["git push --force"], "instead": ["git push"]}),
        ("## When committing\n- Never run `git add -A`.", {"commands": ["git add -A"]}),
        ("- Always use `-s` when committing to a fork.", None),
        ("- Never run `npm ci`\n  unless I ask.", None),
        ("## When reviewing somebody's PR\n- Never run `git push`.", None),
        ("If the build is red:\n- Never run `git push`.", None),
    ],
)
def test_a_sentence_gets_a_guard_only_where_no_condition_is_lost(markdown, found):
    assert guards_of(markdown) == ([{"on": "command"} | found] if found else [])


@pytest.mark.parametrize(
    ("text", "material"),
    [
        ("`src/api/`: the handlers", True),
        ("| `id` | The key |", True),
        ("The server is written in Go and talks to a queue.", True),
        ("See [the guide](https://example.com/a/long/way/down)", True),
        ("`gen/`: never edit by hand", False),
        ("Keep the functions short.", False),
        ("Schreibe keine Kommentare ohne Grund.", False),
        ("提交信息用中文", False),
    ],
)
def test_reference_material_is_told_from_demands(text, material):
    assert is_material(text) == material


def test_a_long_guard_reads_as_one_short_sentence():
    guard = {"on": "edit", "paths": [f"src/part{n}/*.ts" for n in range(20)], "matching": "|".join(["forbidden"] * 40)}
    assert len(in_brief(guard).en) < 140 < 700 < len(in_plain_words(guard).en)
