"""What the pages accept, and how much of it."""

import os
from pathlib import Path
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from learning.agents.adapters import AGENTS
from learning.judges.choose import PRESETS
from learning.selectors.pages.labels import LABELS
from learning.workspace.mentor_list import MOST_FILE_BYTES, mentor_file, mentor_items
from learning.workspace.mentor_tables import UnclearColumn
from smlearn_base.errors import Refused
from smlearn_base.recognising import without_flags
from smlearn_base.words import Words

MOST_RULE_CHARACTERS = 2000
MOST_SEARCH_CHARACTERS = 200
MOST_SETTING_CHARACTERS = 2000
MOST_LIST_BYTES = 256 * 1024
MOST_HISTORY_BYTES = 20 * 1024 * 1024
MOST_HISTORY_FILES = 50


def _choice(label: Any, everything: Any, choices: dict[str, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices={"": everything, **choices})


def _encoding() -> forms.ChoiceField:
    others = {"gb18030": _("GBK (Chinese Excel)"), "big5": "Big5", "cp1252": _("Western Excel"), "utf-16": "UTF-16"}
    return _choice(_("Encoding of a text file"), "UTF-8", others)


def _check_size(size: int, most: int, message: Any) -> None:
    if size > most:
        raise forms.ValidationError(message, params={"most": filesizeformat(most)})


class Filters(forms.Form):
    """A wrong value in an address filters nothing."""

    q = forms.CharField(required=False, max_length=MOST_SEARCH_CHARACTERS)

    def chosen(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


class RuleFilters(Filters):
    status = _choice(_("Status"), _("Any status"), {"active": _("In force"), **LABELS["status"]})
    layer = _choice(_("Reach"), _("Any reach"), LABELS["layer"])
    rule_kind = _choice(_("Kind"), _("Any kind"), LABELS["rule_kind"])


class VetoFilters(Filters):
    kind = _choice(_("Kind"), _("Any kind"), LABELS["veto_kind"])


class EventFilters(Filters):
    type = _choice(_("Kind"), _("Any kind"), LABELS["event_type"])
    rule = forms.CharField(required=False, widget=forms.HiddenInput)
    proposal = forms.CharField(required=False, widget=forms.HiddenInput)
    session = forms.CharField(required=False, widget=forms.HiddenInput)
    round = forms.IntegerField(required=False, widget=forms.HiddenInput)


class Wording(forms.Form):
    text = forms.CharField(required=False, max_length=MOST_RULE_CHARACTERS)


class Adoption(Wording):
    layer = forms.ChoiceField(required=False, choices={name: name for name in ("global", "overlay", "target")})


class Rewording(Wording):
    was = forms.CharField(required=False)  # the text that the form was drawn with


class Decision(Wording):
    decision = forms.ChoiceField(choices=[(name, name) for name in ("adopt", "edit", "reject", "defer")])
    version = forms.IntegerField()


class Split(forms.Form):
    phrase = forms.CharField(
        max_length=MOST_RULE_CHARACTERS, error_messages={"required": _("Give the new group a name.")}
    )


class Teaching(forms.Form):
    text = forms.CharField(
        label=_("One question or instruction a line"),
        required=False,
        max_length=MOST_LIST_BYTES,
        widget=forms.Textarea({"rows": 7}),
    )
    file = forms.FileField(label=_("Or a file"), help_text=_("Text, Markdown, CSV, Word or Excel."), required=False)
    column = forms.CharField(
        label=_("Column of the questions"),
        help_text=_("Its heading or its letter. If the list is a file, choose the file again."),
        required=False,
        max_length=MOST_SEARCH_CHARACTERS,
    )
    encoding = _encoding()
    skill = _choice(_("Skill"), _("Decide for each item"), {})

    def __init__(self, *args: Any, skills: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        field: Any = self.fields["skill"]
        field.choices = [*field.choices, *((skill, skill) for skill in skills)]
        self.notes: list[Words] = []  # on what was left out of the list
        if not self.is_bound:  # it is asked for only when a table leaves it open
            del self.fields["column"]

    def clean(self) -> dict[str, Any]:
        upload = self.cleaned_data.get("file")
        if self.errors:
            return self.cleaned_data
        if bool(upload) == bool(self.cleaned_data["text"]):
            raise forms.ValidationError(_("Either paste a list or choose a file."))
        text, encoding = self.cleaned_data["text"], self.cleaned_data["encoding"]
        how = {"column": self.cleaned_data["column"], "tell": self.notes.append}
        try:
            if upload:
                items, text = mentor_file(upload.read(MOST_FILE_BYTES + 1), upload.name, encoding=encoding, **how)
            else:
                items = mentor_items(text, **how)
        except Refused as refusal:
            cause = without_flags(refusal.words.in_language(get_language()))
            field = "column" if isinstance(refusal, UnclearColumn) else NON_FIELD_ERRORS
            raise forms.ValidationError({field: capfirst(cause) if field == "column" else cause}) from refusal
        return self.cleaned_data | {"items": items, "text": text}


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFiles(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(upload, initial) for upload in data or [None]]


class HistoryUpload(forms.Form):
    history = SeveralFiles(
        label=_("History files"),
        help_text=_("Ledgers (JSONL or JSON), event tables (CSV, TSV or Excel) and agents' transcripts."),
    )
    encoding = _encoding()

    def clean_history(self) -> list[UploadedFile]:
        uploads = self.cleaned_data["history"]
        if len(uploads) > MOST_HISTORY_FILES:
            raise forms.ValidationError(_("Choose %(most)s files at most."), params={"most": MOST_HISTORY_FILES})
        too_large = _("Uploads may be %(most)s in all. For more, run “smlearn replay” in a terminal.")
        _check_size(sum(upload.size for upload in uploads), MOST_HISTORY_BYTES, too_large)
        return uploads


def _line(label: Any, help_text: Any = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=MOST_SETTING_CHARACTERS)


class JudgeSettings(forms.Form):
    kind = forms.ChoiceField(
        label=_("Who judges meaning"),
        choices={
            "offline": _("Offline: nothing leaves this machine"),
            "preset": _("My agent's own command"),
            "command": _("Another command"),
            "endpoint": _("An OpenAI-compatible endpoint"),
        },
    )
    preset = forms.ChoiceField(label=_("Agent"), required=False, choices={name: name for name in PRESETS})
    command = _line(_("Command"), _("It gets a question on stdin and prints its answer. It runs without a shell."))
    url = _line(_("Base URL"))
    model = _line(_("Model"))
    key = forms.CharField(
        label=_("Key"),
        help_text=_(
            "Kept in the system's keyring, or else in a file that only you can read. "
            "Left empty, a saved key stays for as long as the address does."
        ),
        required=False,
        max_length=MOST_SETTING_CHARACTERS,
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )
    key_env = _line(_("Or a key variable"), _("The name of the environment variable that holds the key, not the key."))

    def clean(self) -> dict[str, Any]:
        needed = {"preset": ["preset"], "command": ["command"], "endpoint": ["url", "model"]}
        for name in needed.get(self.cleaned_data.get("kind", ""), []):
            if not self.cleaned_data.get(name):
                raise forms.ValidationError(_("Fill in “%(field)s”."), params={"field": self.fields[name].label})
        return self.cleaned_data


class PathSettings(forms.Form):
    norms = _line(_("More instruction files"), _("Separated by commas. New rules are checked against them."))
    coverage_root = _line(_("Coverage folder"), _("Only if targets' questions are kept outside the workspace."))
    pack = _line(_("Investor Harness folder"), _("Only if the pack is installed in an unusual place."))


class NewFolder(forms.Form):
    folder = forms.CharField(
        label=_("Folder"),
        help_text=_("The whole path of your project or research folder. What it has learned before is taken over."),
        max_length=MOST_SETTING_CHARACTERS,
    )

    def clean_folder(self) -> Path:
        typed = self.cleaned_data["folder"].strip("\"'")  # a path copied from a file manager comes in quotes
        folder = Path(os.path.expanduser(typed))  # noqa: PTH111 - Path.expanduser raises on an unknown user
        if not folder.is_absolute():
            raise forms.ValidationError(_("Give the whole path, from the top of the disk or from ~."))
        return folder


class ProfileChoice(forms.Form):
    profile = forms.ChoiceField(
        label=_("Profile"),
        help_text=_("Rules are kept. Their files are written again, in that profile's places and language."),
        choices={"coding": _("coding: a software project"), "investor": _("investor: equity research")},
    )


class AgentChoice(forms.Form):
    agent = forms.ChoiceField(choices={name: name for name in AGENTS})


class Promoting(forms.Form):
    paths = _line(_("Only for these files"), _("Optional. Such as: src/**/*.ts"))
    skill = _line(_("Or into this skill"), _("Optional. The name of a skill that the project has."))

    def where(self) -> dict[str, Any]:
        self.is_valid()
        return {"paths": self.cleaned_data.get("paths", "").split(), "skill": self.cleaned_data.get("skill", "")}
