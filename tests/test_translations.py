import ast
import re

import polib
import pytest

from scripts.translations import CATALOG, calls, extracted, refusals, sources, translations
from smlearn_base.errors import Refused
from smlearn_base.words import Words

ADVICE = "run `python scripts/translations.py`, and translate what it lists"
PLACEHOLDER = re.compile(r"%\(\w+\)|(?<!\{)\{\w+")
SOURCES = sources()
# What shows its first argument to a person as it is.
SHOWING = {"say", "warn", "tell", "echo", "confirm", "prompt", "ClickException", "UsageError", "ValidationError"}
READ_BY_PROGRAMS = ("calibration_error(ECE) = ", "ECE ", "MCE ", "AUROC ", "PASS ")
# Word lists that recognise Chinese, and the file formats of Investor Harness.
MAY_HOLD_CHINESE = (
    "learning/capture/",
    "learning/workspace/",
    "learning/agents/delivering/instructions.py",
    "learning/agents/hooks/news.py",
    "learning/agents/hooks/phrases.py",
    "learning/agents/hooks/pointing.py",
    "learning/agents/hooks/steering/",
    "learning/instructions/bearing.py",
    "learning/instructions/wordings.py",
    "learning/engine/candidates.py",
    "learning/engine/constraints.py",
    "learning/engine/phrasings.py",
    "learning/judges/answers.py",
    "learning/judges/offline_guards.py",
    "learning/judges/wording.py",
    "learning/services/files/reports.py",
    "learning/services/files/takeover_entries.py",
    "learning/services/listening/chat.py",
    "learning/templatetags/wording.py",
    "monitor/cells.py",
    "smlearn_base/moments.py",
    "monitor/outcome_files.py",
    "smlearn_site/mcp_server/chat_tool.py",
    "smlearn_site/settings.py",
)


def spelled_out(node):
    """The words that an expression holds as they are, outside any call."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    if isinstance(node, ast.IfExp):
        return spelled_out(node.body) + spelled_out(node.orelse)
    is_text = isinstance(node, ast.JoinedStr | ast.BinOp | ast.BoolOp)
    return "".join(map(spelled_out, ast.iter_child_nodes(node))) if is_text else ""


def test_the_catalog_is_complete_and_compiled():
    entries = polib.pofile(str(CATALOG)).translated_entries()
    assert extracted().keys() ^ translations(entries).keys() == set(), ADVICE
    assert translations(polib.mofile(str(CATALOG.with_suffix(".mo")))) == translations(entries), ADVICE
    for entry in entries:
        [chinese] = translations([entry]).values()
        used, given = (set(PLACEHOLDER.findall(text)) for text in (chinese, entry.msgid_plural or entry.msgid))
        assert used <= given and all(name.startswith("{") for name in given - used), entry.msgid


def test_no_sentence_goes_round_the_catalog():
    templated, found = {"Words", *refusals(list(SOURCES.values()))}, []
    for path, tree in SOURCES.items():
        for name, call in calls(tree):
            if not call.args or path.parts[0] == "smlearn_base":
                continue
            words, is_literal = spelled_out(call.args[0]), isinstance(call.args[0], ast.Constant)
            shown = name in SHOWING and re.search("[A-Za-z]{2}", words) and not words.startswith(READ_BY_PROGRAMS)
            if shown or (name in templated and not is_literal and (words or name == "Words")):
                found.append(f"{path}:{call.lineno}")
    assert found == []


def test_every_template_is_given_its_values():
    templated = {"Words", *refusals(list(SOURCES.values()))}
    for path, tree in SOURCES.items():
        for name, call in calls(tree):
            given = {f"{{{keyword.arg}" for keyword in call.keywords}
            if name in templated and call.args and "{None" not in given:
                assert set(PLACEHOLDER.findall(spelled_out(call.args[0]))) <= given, f"{path}:{call.lineno}"


def test_the_source_speaks_english():
    chinese = [path for path, tree in SOURCES.items() if re.search("[\u4e00-\u9fff]", ast.unparse(tree))]
    assert [path for path in chinese if not path.as_posix().startswith(MAY_HOLD_CHINESE)] == []


@pytest.mark.parametrize(("count", "english"), [(0, "0 rules"), (1, "1 rule"), (2, "2 rules")])
def test_a_count_takes_its_noun(count, english):
    assert Words("{count:rule|rules}", count=count).as_json() == {"en": english, "zh": f"{count} 条规则"}


def test_a_refusal_inside_a_sentence_is_translated_and_users_text_is_not():
    cause = Refused("there is no file {path}", path="{never} %s")
    words = Words("Skipped {file}: {refusal}", file="never", refusal=cause)
    assert words.in_language("zh-hans") == "已跳过 never：文件 {never} %s 不存在"
    assert Words.from_json(words.as_json()).as_json() == words.as_json()
