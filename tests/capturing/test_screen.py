import json
import re

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from learning.capture.exclusions import is_excluded
from learning.capture.messages import clean_message
from learning.capture.screen import RAW_LATIN, RAW_WIDE, clipped, screen
from learning.capture.standing import is_standing
from learning.capture.typed import typed_text
from learning.profiles import load_profile
from smlearn_site.cli import cli
from tests.capturing.samples import API_KEY, DATA

CODING = load_profile("coding")


def run_screen(stdin, *options):
    result = CliRunner().invoke(cli, ["screen", *options], input=stdin)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        "no idea, you pick",
        "no problem",
        "不错",
        "don't worry about it",
        "never mind, my mistake",
        "don't push yet",
        "这次先不要改配置",
        "要不要吃饭",
        "it never worked on my laptop",
        "here is the log\n2026-01-05 10:00:01 WARN don't use the legacy flag\n",
        "see this\n```\nAlways run migrations first, don't skip them\n```",
        "> Never use tabs\nwhat is this",
        'the banner says "don\'t close this window"',
        "- Always write the tests first〔L-2026-09-01-02〕",
    ],
)
def test_a_look_alike_is_no_event(text):
    assert screen(text, CODING) is None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("不对，这里用 uv", "correction"),
        ("テストを先に書いて", "correction"),
        ("주석은 항상 영어로 써 줘", "correction"),
        ("Всегда пиши тесты", "correction"),
        ("use pnpm, not npm", "correction"),
        ("Don’t add comments everywhere", "correction"),
        ("Could you please not reformat untouched files?", "correction"),
        ("技术面不用展开", "redirect"),
        ("Did you run the tests?", "follow-up"),
        ("毛利率为什么下滑？", "question"),
        ("This format is perfect", "approval"),
    ],
)
def test_a_demand_is_kept_as_typed(text, kind):
    finding = screen(text, CODING)
    assert (finding.type, finding.raw, finding.unresolved) == (kind, text, False)


def test_only_the_key_sentence_of_an_order_is_kept():
    finding = screen("Add a CSV export. Always write commit subjects in English. Thanks!", CODING)
    assert (finding.raw, finding.home) == ("Always write commit subjects in English.", "commit")


@pytest.mark.parametrize("text", ["don't do that again", "不要这样做"])
def test_a_bare_pronoun_is_unresolved(text):
    assert screen(text, CODING).unresolved


@pytest.mark.parametrize(
    "text",
    [
        "continue",
        "Commit and push.",
        "yes",
        "好的，继续",
        "/review 482",
        "!ls -la",
        "git status",
        "撤销 L-2026-09-01-01",
    ],
)
def test_commands_and_filler_are_excluded(text):
    assert is_excluded(text)


@pytest.mark.parametrize(
    "text",
    [
        "open a draft PR",
        "could you split this up?",
        "/tmp/build is not for build output",
        "no, stop pushing",
        "不对",
        "two things:\n    - keep diffs small",
    ],
)
def test_what_is_not_certain_is_left_for_the_judge(text):
    assert not is_excluded(text)


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        ("From now on, write dates as ISO", True),
        ("Going forward use uv", True),
        ("以后都用中文写", True),
        ("记住，今后引用要给页码", True),
        ("上市以后毛利率怎么样", False),
        ("以后再说", False),
        ("以后会降价吗？", False),
        ("What will margins be going forward?", False),
        ("this may break in the future", False),
    ],
)
def test_standing_instructions_are_told_from_talk_of_the_future(text, standing):
    assert is_standing(text) is standing


def test_a_key_sentence_is_cut_to_the_length_of_its_script():
    assert len(clipped("结论" * 100)) <= RAW_WIDE
    assert RAW_LATIN - 20 < len(clipped("never guess " * 100)) <= RAW_LATIN


def test_the_corpus_meets_the_bar():
    rows = [json.loads(line) for line in (DATA / "corpus/capture.jsonl").read_text(encoding="utf-8").splitlines()]
    kept = []
    for profile in ("coding", "investor"):
        asked = [row for row in rows if row["profile"] == profile]
        _, results = run_screen("\n".join(map(json.dumps, asked)), "--profile", profile)
        kept += [row for row, result in zip(asked, results, strict=True) if result["type"]]
    good = sum(row["expect"] != "skip" for row in kept)
    assert good >= 0.85 * len(kept)
    assert good >= 0.5 * sum(row["expect"] != "skip" for row in rows)
    assert not [row for row in kept if re.search("fake|(position|trade|trading|order) talk", row["why"])]


def test_the_command_prints_no_secret_and_stores_nothing(home):
    result, rows = run_screen(json.dumps({"text": f"Always use {API_KEY}. Never print keys."}))
    assert rows == [{"type": "correction", "raw": "Never print keys.", "sub": "other"}]
    assert result.exit_code == 0
    assert not list(home.iterdir())


def test_a_bad_line_keeps_its_place_and_names_its_cause():
    result, rows = run_screen(b'\xef\xbb\xbf{"text": "never use pip"}\r\n\r\nplain\n{"text": 3}\n\xff\n')
    assert [row["type"] for row in rows] == ["correction", None, None, None]
    assert "line 3: not JSON" in result.stderr
    assert "line 5: not UTF-8" in result.stderr
    assert result.exit_code == 1


PIECES = ["never ", "不要", "use uv", "\n", "```", '"', "“", "。", ". ", "<skill>", "</skill>", "Q:", "A:", "İ", "    "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join))
def test_any_text_gives_nothing_or_a_short_sentence(text):
    finding = screen(clean_message(typed_text(text)), CODING)
    assert finding is None or 0 < len(finding.raw) <= RAW_LATIN
