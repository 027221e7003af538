"""The dated files that a person reads: the report of open proposals, and a mentor's list as it was given."""

from contextlib import suppress
from pathlib import Path

from learning import clock
from learning.capture.redact import secrets_masked
from learning.models import Proposal, Workspace
from learning.selectors.layout import layout_of
from learning.services.files.workspace_files import files_locked, folder_present
from learning.workspace.entries import entry_lines, read_record
from learning.workspace.git_files import may_be_committed
from learning.workspace.layout import Layout
from learning.workspace.safe_files import inside, read_text, remove_temporaries, write_atomic
from smlearn_base.errors import Refused
from smlearn_base.words import Words

QUOTATIONS = 3
_LABELS = {
    "zh": ("类型", "证据强度", "原话证据", "建议写入位置", "规则文本", "冲突检查结论", "四选项裁决"),
    "en": ("kind", "strength", "quotations", "destination", "rule", "findings", "decisions"),
}
_DECISIONS = Words("adopt / edit and adopt / defer / reject")
_TYPES = {"question": "C1", "preference": "C2", "de-emphasis": "C3", "new-skill": "C4", "amendment": "修订案"}


def proposals_archive(workspace: Workspace) -> None:
    """Write today's report. It is a by-product, so a workspace that cannot be written stops nothing."""
    proposals = list(workspace.proposals.filter(status="open").order_by("code"))
    if not folder_present(workspace):
        return
    day = clock.now().date().isoformat()
    path = f".learning/proposals/{day}-learn.md"
    with files_locked(workspace), suppress(Refused, OSError):
        file = inside(workspace.root, path)
        # Entries from earlier today stay, also those that have been decided since.
        earlier = read_record(read_text(file))
        entries = {entry.id: ["", *entry.lines] for entry in earlier.entries}
        layout, quote = layout_of(workspace), not may_be_committed(Path(workspace.root), path)
        entries |= {proposal.code: _entry(proposal, layout, quote=quote) for proposal in proposals}
        lines = [
            *(filter(None, earlier.head) if earlier.head else [f"# sm-learn · {day}"]),
            *earlier.loose,
            *(line for code in sorted(entries) for line in entries[code]),
        ]
        write_atomic(file, "\n".join(lines) + "\n")


def mentor_original_save(workspace: Workspace, text: str) -> None:
    """Later lists of the same day are added to its file."""
    if not folder_present(workspace):
        return
    day = clock.now().date().isoformat()
    original = secrets_masked(text).replace("\r\n", "\n").strip()
    with files_locked(workspace):
        file = inside(workspace.root, f".learning/mentor-imports/{day}.md")
        earlier = read_text(file) or f"# Mentor import · {day}\n"
        if f"\n\n{original}\n" not in earlier:
            write_atomic(file, f"{earlier.rstrip()}\n\n{original}\n")


def report_temporaries_remove(workspace: Workspace) -> None:
    """Of a process that was killed while it wrote a report. Use it under `files_locked`."""
    for folder in ("proposals", "mentor-imports"):
        with suppress(Refused, OSError):
            remove_temporaries(inside(workspace.root, f".learning/{folder}") / "*.md")


def _entry(proposal: Proposal, layout: Layout, *, quote: bool) -> list[str]:
    language = layout.profile.language
    kind = proposal.kind
    if language == "zh":
        kind = _TYPES.get(kind) or f"{_TYPES.get(proposal.rule_kind, '')} ({kind})"
    events, targets = (
        proposal.evidence.count(),
        proposal.evidence.exclude(target="").values("target").distinct().count(),
    )
    strength = Words("{events} events on {targets} targets", events=events, targets=targets).in_language(language)
    quoted = proposal.evidence.filter(forgotten=False).order_by("at", "key")[: QUOTATIONS if quote else 0]
    findings = [proposal.findings.get(name) for name in ("covered", "norm_conflict")]
    values = (
        kind,
        f"{strength} ({proposal.strength:.1f})",
        [f"{event.day} · {event.target or '-'} · {event.key} · {event.raw}" for event in quoted],
        layout.path(proposal.place),
        proposal.text,
        " · ".join(map(str, filter(None, [Words.from_json(proposal.reason).in_language(language), *findings]))),
        _DECISIONS.in_language(language),
    )
    return entry_lines(proposal.code, dict(zip(_LABELS[language], values, strict=True)))
