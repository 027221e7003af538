"""Bring the Chinese catalogs up to date with the source, compile them, and list what is still untranslated.

Run `python scripts/translations.py [OWNER...]` after changing any text on a page. It needs GNU gettext.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polib

ROOT = Path(__file__).resolve().parents[1]
CATALOG = Path("locale/zh_Hans/LC_MESSAGES/django.po")
# The package that holds each catalog, and the templates that it covers besides that package's code.
TEMPLATES = {
    "learning": ("*.html", "learning/**/*.html", "admin/**/*.html"),
    "monitor": ("monitor/**/*.html",),
    "smlearn_site": ("team/**/*.html",),
}


def extracted(owner: str) -> polib.POFile:
    """The messages in the source. `makemessages` reads a whole folder, so it is given one with only these files."""
    templates = [path for pattern in TEMPLATES[owner] for path in (ROOT / "templates").glob(pattern)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        for path in [*(ROOT / owner).rglob("*.py"), *templates]:
            copy = folder / "source" / path.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        (folder / "locale").mkdir()
        environment = {key: value for key, value in os.environ.items() if key != "DJANGO_SETTINGS_MODULE"}
        command = [sys.executable, "-m", "django", "makemessages", "--locale=zh_Hans", "--no-location", "-v0"]
        subprocess.run(command, cwd=folder, env=environment, check=True)
        return polib.pofile(str(folder / CATALOG), wrapwidth=0)


def update(owner: str) -> list[polib.POEntry]:
    path = ROOT / owner / CATALOG
    known = {entry.msgid_with_context: entry for entry in polib.pofile(str(path))} if path.exists() else {}
    catalog = extracted(owner)
    catalog.header, catalog.metadata_is_fuzzy = "", []
    catalog.metadata = {
        "Language": "zh_Hans",
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": "nplurals=1; plural=0;",
    }
    for entry in catalog:
        earlier = known.get(entry.msgid_with_context)
        text = earlier.msgstr or earlier.msgstr_plural.get(0, "") if earlier and not earlier.fuzzy else ""
        entry.msgstr, entry.msgstr_plural = ("", {0: text}) if entry.msgid_plural else (text, {})
    catalog.sort(key=lambda entry: entry.msgid_with_context)
    path.parent.mkdir(parents=True, exist_ok=True)
    catalog.save(str(path))
    catalog.save_as_mofile(str(path.with_suffix(".mo")))
    return catalog.untranslated_entries()


if __name__ == "__main__":
    missing = [f"{owner}: {entry.msgid}" for owner in sys.argv[1:] or TEMPLATES for entry in update(owner)]
    sys.exit("\n".join(["Not translated yet:", *missing]) if missing else 0)
