"""Stored values as a person reads them."""

import re
from collections.abc import Mapping
from datetime import date, datetime

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from learning.labels import label_of, tone_of
from learning.words import Words

register = template.Library()
register.filter("label", label_of)


@register.filter
def words(value: Words | Mapping[str, str] | str | None) -> str:
    if isinstance(value, str):
        return value
    return (value if isinstance(value, Words) else Words.from_json(value)).in_language(get_language())


@register.filter
def badge(value: str, family: str) -> str:
    return format_html('<span class="badge {}">{}</span>', tone_of(value), label_of(value, family))


@register.filter
def day(value: date | str) -> str:
    # Translators: a format of Django's date filter.
    return _time_element(value, _("M j, Y"))


@register.filter
def moment(value: datetime | str) -> str:
    # Translators: a format of Django's date filter.
    return _time_element(value, _("M j, Y, H:i"))


@register.filter
def listed(value: str | list[str]) -> str:
    return value if isinstance(value, str) else pgettext("between the items of a list", ", ").join(value)


@register.filter
def gist(summary: str) -> str:
    """The first line of a round's summary, without the heading that names the round."""
    return re.split("[:：] ?", summary.partition("\n")[0], maxsplit=1)[-1]


@register.filter
def fullness(used: int, cap: int) -> str:
    """The tone of a meter."""
    return "bad" if used >= cap else "warn" if used >= 0.8 * cap else ""


def _time_element(value: date | str, pattern: str) -> str:
    if not value:
        return ""
    when = datetime.fromisoformat(value) if isinstance(value, str) else value
    if isinstance(when, datetime) and timezone.is_aware(when):
        when = timezone.localtime(when)
    shown = dateformat.format(when, pattern)
    return format_html('<time class="nowrap" datetime="{}">{}</time>', when.isoformat(), shown)
