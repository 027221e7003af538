"""Bring the Chinese catalog up to date with the source, compile it, and list what is still untranslated.

Run `python scripts/translations.py` after changing any text that a person reads.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import polib
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[1]
CATALOG = ROOT / "smlearn_base/locale/zh_Hans/LC_MESSAGES/django.po"
PACKAGES = ("smlearn_site", "learning", "monitor", "smlearn_base")
# What each call's leading arguments are. `Refused` and the errors derived from it take a template as `Words` does.
SIGNATURES = {
    **dict.fromkeys(("Words", "_", "gettext", "gettext_lazy"), ("msgid",)),
    **dict.fromkeys(("within", "pgettext", "pgettext_lazy"), ("msgctxt", "msgid")),
    **dict.fromkeys(("ngettext", "ngettext_lazy"), ("msgid", "msgid_plural")),
    "npgettext": ("msgctxt", "msgid", "msgid_plural"),
}
_LITERAL = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TEMPLATE_CALL = re.compile(rf"\b(?:n?p?gettext|_)\({_LITERAL}(?:, {_LITERAL})*")


def sources() -> dict[Path, ast.Module]:
    paths = (path for package in PACKAGES for path in sorted((ROOT / package).rglob("*.py")))
    return {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in paths if "migrations" not in path.parts}


def refusals(trees: list[ast.Module]) -> set[str]:
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    found = {"Refused"}
    while more := {one.name for one in classes if found & set(map(ast.unparse, one.bases))} - found:
        found |= more
    return found


def calls(tree: ast.AST) -> Iterator[tuple[str, ast.Call]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            yield getattr(node.func, "id", "") or getattr(node.func, "attr", ""), node


def extracted() -> dict[str, polib.POEntry]:
    trees = list(sources().values())
    signatures = SIGNATURES | dict.fromkeys(refusals(trees), ("msgid",))
    for path in (ROOT / "templates").rglob("*.html"):
        trees += [ast.parse(f"{call})") for call in _TEMPLATE_CALL.findall(templatize(path.read_text("utf-8")))]
    entries = {}
    for name, call in (found for tree in trees for found in calls(tree)):
        parts = dict(zip(signatures.get(name, ()), (getattr(one, "value", None) for one in call.args), strict=False))
        if parts and all(isinstance(part, str) for part in parts.values()):
            entry = polib.POEntry(**parts)
            if entry.msgid_plural or entry.msgid_with_context not in entries:
                entries[entry.msgid_with_context] = entry
    return entries


def translations(entries: list[polib.POEntry]) -> dict[str, str]:
    return {entry.msgid_with_context: entry.msgstr or entry.msgstr_plural.get(0, "") for entry in entries}


def update(known: dict[str, str]) -> list[polib.POEntry]:
    catalog = polib.POFile(wrapwidth=0)
    catalog.metadata = {
        "Language": "zh_Hans",
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": "nplurals=1; plural=0;",
    }
    for key, entry in sorted(extracted().items()):
        text = known.get(key, "")
        entry.msgstr, entry.msgstr_plural = ("", {0: text}) if entry.msgid_plural else (text, {})
        catalog.append(entry)
    catalog.save(str(CATALOG))
    catalog.save_as_mofile(str(CATALOG.with_suffix(".mo")))
    return catalog.untranslated_entries()


if __name__ == "__main__":
    missing = [entry.msgid for entry in update(translations(polib.pofile(str(CATALOG))))]
    sys.exit("\n".join(["Not translated yet:", *missing]) if missing else 0)
