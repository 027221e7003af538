"""Stored values as a person reads them."""

import re
from collections.abc import Mapping
from datetime import date, datetime

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from learning.selectors.instructions.written import shown_name
from learning.selectors.pages.labels import label_of, tone_of
from learning.selectors.pages.manuscript import inline
from smlearn_base.recognising import recognised
from smlearn_base.words import Words

register = template.Library()
register.filter("label", label_of)
register.filter("tone", tone_of)
register.filter("inline", inline)
register.filter("file_name", shown_name)
_CODE = re.compile(r"`([^`\n]+)`")
_SAID_IN_CHAT = re.compile(
    r'; say "show [\w ]+"$|; "restore [\w-]+" brings it back| \(say "adopt [\w-]+"\)$| Answer in the dashboard or .*'
    r'|，说"看\w+"展开$|，"恢复 [\w-]+"可复活|（说“采纳 [\w-]+”）$|可在面板或用 .*'
)


@register.filter
def words(value: Words | Mapping[str, str] | str | None) -> str:
    if isinstance(value, str):
        return value
    return (value if isinstance(value, Words) else Words.from_json(value)).in_language(get_language())


@register.filter
def failure(stored: str) -> str:
    return words(recognised(stored))


@register.filter
def with_code(text: str) -> str:
    """Words between backticks as code. All of it is escaped."""
    parts = (
        format_html("<code>{}</code>", part) if place % 2 else part for place, part in enumerate(_CODE.split(text))
    )
    return format_html_join("", "{}", ((part,) for part in parts))


@register.filter
def without_chat(summary: str) -> str:
    """A summary for a page, where the phrases of chat have no place."""
    lines = summary.splitlines()
    return "\n".join(_SAID_IN_CHAT.sub("", line) for line in lines[:-1] or lines)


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
def percent(share: float, digits: int = 4) -> str:
    return f"{round(100 * share, digits):g}%"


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
