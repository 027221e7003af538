"""Takes off the tags that a host puts around or beside a typed message. Standard library only, for the hook.

Hosts keep inventing tags, so one that is not listed is told by its name and place: it opens or closes the message,
and it is no element of HTML, no component and no generic type.
"""

import re

PASTE_OPENS, PASTE_CLOSES = "~~~pasted", "~~~"

# These go wherever they stand, and the rest stays.
_SPANS = (
    *("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook"),
    *("environment_context", "user_instructions", "turn_aborted", "user_shell_command", "skill", "hook_prompt"),
    *("subagent_notification", "recommended_plugins", "goal_context", "codex_internal_context"),
)
_OPENING_TAG = r"<([A-Za-z][\w:.-]{0,60})(?:\s[^<>]{0,2000}?)?(/?)>"
_HOLDS_THE_REQUEST = r"(?i)(?:user|human)[_-]?(?:query|message|input|request|prompt)|task|query|prompt|request|question"
# Something other than the person sent the turn, so what follows the closing tag is its text too.
_NAMES_A_SENDER = r"(?i).+[_-](?:message|event|notification|wakeup)"
_HOSTS_WORD = r"(?i)system|instruction|reminder|preamble|attachment|environment|metadata"
_HTML = frozenset(
    "a abbr address article aside audio b blockquote body br button canvas caption circle code col dd details dialog "  # noqa: SIM905
    "div dl dt em fieldset figure footer form g h1 h2 h3 h4 h5 h6 head header hr html i iframe img input kbd label "
    "legend li link main mark menu meta nav ol option p path picture pre rect script section select slot small source "
    "span strong style sub summary sup svg table tbody td template textarea th thead time title tr u ul video".split()
)
_MOST_WRAPPERS = 20


def without_wrappers(text: str, *, until: tuple[str, ...]) -> str:
    """What is left for the person. It stops at a text that opens with one of `until`, which the caller knows."""
    if "<pasted_content" in text:
        text = _with_pastes_fenced(text)
    for tag in _SPANS:
        if f"<{tag}" in text:
            text = _without_spans(text, tag)
    text = text.strip()
    for _ in range(_MOST_WRAPPERS):
        if text.startswith(until) or (inner := _without_last(_without_first(text)).strip()) == text:
            break
        text = inner
    return text


def _with_pastes_fenced(text: str) -> str:
    """As a code block it is not the person's wording, and a judge still sees the log that they meant to show."""
    before, *pastes = re.split(r"<pasted_content(?:\s[^<>]{0,500})?>", text)
    for paste in pastes:
        pasted, *after = re.split(r"</pasted_content(?:\s[^<>]{0,500})?>", paste, maxsplit=1)
        body = pasted.strip("\r\n").replace(PASTE_CLOSES, "~ ~ ~")
        before = f"{before.rstrip()}\n{PASTE_OPENS}\n{body}\n{PASTE_CLOSES}\n{''.join(after).lstrip()}"
    return before


def _without_spans(text: str, tag: str) -> str:
    before, *opened = re.split(rf"(<{tag}(?:\s[^<>]{{0,500}})?>)", text)
    kept = [before]
    for opening, following in zip(opened[::2], opened[1::2], strict=True):
        _, closing, after = following.partition(f"</{tag}>")
        if closing:
            kept.append(after)
        elif kept[-1].strip() or not following.startswith("\n"):  # a person naming the tag, not a span cut short
            kept.append(opening + following)
    return "".join(kept)


def _without_first(text: str) -> str:
    if not (text.startswith("<") and (tag := re.match(_OPENING_TAG, text))) or not _may_be_a_hosts(tag[1]):
        return text
    name, rest = tag[1], text[tag.end() :]
    inside, *closed = (
        ("", rest) if tag[2] else re.split(rf"</{re.escape(name)}(?:\s[^<>]{{0,500}})?>", rest, maxsplit=1)
    )
    after = "".join(closed)
    if re.fullmatch(_HOLDS_THE_REQUEST, name) and closed:
        return f"{inside}\n{after}"
    if not closed:  # cut short, unless the person is naming the tag
        return "" if _is_surely_a_hosts(name) and rest.startswith(("\n", "\r")) else text
    is_talked_about = after.partition("\n")[0].strip() and "\n" not in inside and len(inside.split()) < 4
    if is_talked_about and not _is_surely_a_hosts(name):
        return text
    return "" if re.fullmatch(_NAMES_A_SENDER, name) else after


def _without_last(text: str) -> str:
    """People end a message with markup that they paste, so only a name that is surely a host's counts here."""
    name = text[text.rfind("</") + 2 : -1] if text.endswith(">") and "</" in text else ""
    if not re.fullmatch(r"[\w-]{1,60}", name) or not _is_surely_a_hosts(name):
        return text
    opening = re.search(rf"\n<{name}(?:\s[^<>]{{0,500}})?>", text)
    if opening and re.fullmatch(_HOLDS_THE_REQUEST, name):
        return text[opening.end() : -len(f"</{name}>")]
    return text[: opening.start()] if opening else text


def _may_be_a_hosts(name: str) -> bool:
    is_component_or_type = name[0].isupper() and (len(name) < 4 or not name.isupper())
    return name.lower() not in _HTML and (not is_component_or_type or _is_surely_a_hosts(name))


def _is_surely_a_hosts(name: str) -> bool:
    return "_" in name or bool(re.search(_HOSTS_WORD, name) or re.fullmatch(_NAMES_A_SENDER, name))
