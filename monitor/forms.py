from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from monitor.cells import SCALES
from monitor.models import Domain
from monitor.values import MOST_DOMAIN_CHARACTERS


class PlainForm(forms.Form):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.label_suffix = ""


def _number(label: Any, help_text: Any) -> forms.FloatField:
    widget = forms.NumberInput({"placeholder": "0.5"})
    return forms.FloatField(label=label, help_text=help_text, min_value=0, max_value=1, required=False, widget=widget)


class StateForm(PlainForm):
    confidence = _number(_("Confidence"), _("How likely the answer is right."))
    uncertainty = _number(_("Uncertainty"), _("How much that matters is unknown."))
    novelty = _number(_("Novelty"), _("How unlike earlier tasks this is."))
    scope_match = _number(_("Scope match"), _("How well it fits what the agent can do."))
    necessity = _number(_("Necessity"), _("How much it needs doing."))
    requested = forms.BooleanField(label=_("Somebody asked for it"), required=False)

    def state(self, domain: Domain | None) -> dict[str, object]:
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        return given | {"domain": domain.name if domain else None}


class UploadForm(PlainForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_("CSV, TSV, JSON or JSON Lines, with confidence and correct, and optionally domain and date."),
    )
    domain = forms.CharField(
        label=_("Domain"),
        help_text=_("For rows that name none. Left empty, it is “general”."),
        max_length=MOST_DOMAIN_CHARACTERS,
        required=False,
    )
    scale = forms.TypedChoiceField(
        label=_("Scale of confidence"),
        choices=[(scale, f"0–{scale}") for scale in SCALES],
        coerce=int,
        required=False,
    )


class BudgetForm(forms.Form):
    """In percent, as the page shows it."""

    budget = forms.FloatField(min_value=0.1, max_value=99)

    def share(self) -> float | None:
        return round(self.cleaned_data["budget"] / 100, 6) if self.is_valid() else None
