import re
import shutil

import polib
import pytest

from scripts.translations import CATALOG, ROOT, TEMPLATES, extracted
from tests.pages.furniture import url

ADVICE = "run `python scripts/translations.py`, and translate what it lists"
PLACEHOLDER = re.compile(r"%\(\w+\)|\{\w+")


def translations(entries):
    return {entry.msgid_with_context: entry.msgstr or entry.msgstr_plural.get(0, "") for entry in entries}


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
@pytest.mark.parametrize("owner", TEMPLATES)
def test_the_catalog_is_complete_and_compiled(owner):
    path = ROOT / owner / CATALOG
    entries = polib.pofile(str(path)).translated_entries()
    assert translations(extracted(owner)).keys() - translations(entries).keys() == set(), ADVICE
    assert translations(polib.mofile(str(path.with_suffix(".mo")))) == translations(entries), ADVICE
    for entry in entries:
        [chinese] = translations([entry]).values()
        assert set(PLACEHOLDER.findall(chinese)) == set(PLACEHOLDER.findall(entry.msgid_plural or entry.msgid))


def test_every_template_belongs_to_a_catalog():
    folder = ROOT / "templates"
    covered = {path for patterns in TEMPLATES.values() for pattern in patterns for path in folder.glob(pattern)}
    assert covered == set(folder.rglob("*.html"))


def test_stored_reasons_follow_the_readers_language(client, furnished):
    page = client.get(url(furnished, "proposals"), headers={"Accept-Language": "zh-CN"}).text
    assert "需要人来决定。" in page
    assert "旧规则" in page
