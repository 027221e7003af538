from learning.engine.facts import Candidate
from learning.services.files.reports import mentor_original_save, proposals_archive
from learning.services.storing.events import events_store
from learning.services.storing.writes import proposal_open
from smlearn_base.words import Words
from tests.files.helpers import OVERLAY, fields, read


def test_the_days_report_shows_a_proposal_and_keeps_it_once_decided(investor):
    events_store(investor, [fields(1, target="600001_Acme")])
    candidate = Candidate("Name the source", "preference", OVERLAY)
    proposal_open(
        investor,
        "amendment",
        candidate=candidate,
        reason=Words.from_json({"en": "Why", "zh": "原因"}),
        evidence=["s1.1"],
    )
    report = investor.path / ".learning/proposals/2026-10-13-learn.md"
    proposals_archive(investor)
    first = read(report)
    assert "### P-2026-10-13-01\n- 类型: 修订案\n" in first
    assert "  - 2026-10-13 · 600001_Acme · s1.1 · Sentence number 1\n" in first
    investor.proposals.update(status="rejected")
    proposals_archive(investor)
    assert read(report) == first


def test_the_days_mentor_lists_are_added_to_one_file_without_secrets(coding):
    for text in ("1. Who owns it?", "1. Log in at https://me:hunter2secret@example.org", "1. Who owns it?"):
        mentor_original_save(coding, text)
    saved = read(coding.path / ".learning/mentor-imports/2026-10-13.md")
    assert saved.count("Who owns it?") == saved.count("Log in") == 1
    assert "hunter2" not in saved
