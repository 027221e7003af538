"""The form in which a guard is written."""

import re
from typing import Any

from django import forms
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from learning.guards.fields import FIELDS, MOMENTS
from learning.guards.validation import valid_guard
from learning.views.forms import MOST_SETTING_CHARACTERS
from smlearn_base.errors import Refused
from smlearn_base.words import Words

_LISTS = [name for name, field in FIELDS.items() if field.type is list]
_ITEM = re.compile(r"(?:\{[^{}]*\}|[^,，、])+")  # the comma of `*.{ts,tsx}` parts nothing


class GuardForm(forms.Form):
    """Lists are typed with commas between their items."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        language = get_language()
        moments = {name: words.in_language(language) for name, words in MOMENTS.items()}
        self.fields["on"] = forms.ChoiceField(label=_("Check"), choices=moments)
        for name, field in FIELDS.items():
            label, hint = field.label.in_language(language), field.hint.in_language(language) if field.hint else ""
            if field.type is bool:
                self.fields[name] = forms.BooleanField(label=label, help_text=hint, required=False)
                continue
            # By these the stylesheet hides an empty field that has no meaning at the chosen moment.
            widget = forms.TextInput({"placeholder": " ", "data-moments": " ".join(field.moments)})
            self.fields[name] = forms.CharField(
                label=label, help_text=hint, required=False, max_length=MOST_SETTING_CHARACTERS, widget=widget
            )

    @classmethod
    def showing(cls, guard: dict[str, Any]) -> "GuardForm":
        return cls(initial=guard | {name: ", ".join(guard[name]) for name in _LISTS if name in guard})

    def guard(self) -> dict[str, Any]:
        """Refused with its cause, if it is no valid guard."""
        self.is_valid()
        given = dict(self.cleaned_data)
        for name in _LISTS:
            given[name] = [item for item in map(str.strip, _ITEM.findall(given.get(name, ""))) if item]
        try:
            return valid_guard(given)
        except Refused as refusal:
            raise Refused(_with_labels(refusal.words)) from refusal


def _with_labels(words: Words) -> Words:
    """The form has labels where a guard's JSON has names."""

    def text_in(language: str) -> str:
        text = words.in_language(language)
        for name, field in FIELDS.items():
            text = text.replace(f"`{name}`", f"“{field.label.in_language(language)}”")
        return text

    return Words.by_language(text_in)
