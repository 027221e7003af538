import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from learning.views import forms
from tests.pages.furniture import CHANGELOG, requests, url, work_off_queue


def ledger(lines, name="ledger.jsonl"):
    return SimpleUploadedFile(name, "\n".join(lines).encode())


def test_a_list_saved_by_windows_is_taught(client, coding):
    saved = SimpleUploadedFile("list.md", "\ufeff# Checks\r\n\r\n- 写明回滚方案\r\n- Name the risks\r\n".encode())
    client.post(url(coding, "teach"), {"file": saved})
    assert set(coding.proposals.values_list("text", flat=True)) == {"写明回滚方案", "Name the risks"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("写明回滚方案".encode("gbk"), "not UTF-8"), (b"a" * (forms.MOST_FILE_BYTES + 1), "larger than"), (b"", "empty")],
    ids=["another encoding", "too large", "empty"],
)
def test_a_list_that_cannot_be_taken_is_refused_with_its_cause(client, coding, content, cause):
    answer = client.post(url(coding, "teach"), {"file": SimpleUploadedFile("list.txt", content)})
    assert cause in str(answer.context["form"].errors)
    assert not coding.events.exists()


def test_history_over_the_limit_is_refused_unread(client, coding, monkeypatch):
    monkeypatch.setattr(forms, "MOST_HISTORY_BYTES", 100)
    answer = client.post(url(coding, "backtest"), {"history": [ledger(["x" * 60]), ledger(["x" * 60])]})
    assert "smlearn replay" in str(answer.context["form"].errors)
    assert not coding.jobs.exists()


def test_a_file_without_history_is_refused_with_its_cause(client, coding):
    answer = client.post(url(coding, "backtest"), {"history": ledger(["no json"])})
    assert "ledger.jsonl, line 1" in str(answer.context["form"].errors)


def test_a_preview_names_bad_lines_keeps_no_secret_and_changes_nothing(client, coding):
    secret = "ghp_" + "a1B2" * 9
    lines = [*map(json.dumps, requests(CHANGELOG, 5, note=f"token {secret}")), "{broken", ""]
    client.post(url(coding, "backtest"), {"history": ledger(lines)})
    work_off_queue()
    page = client.get(url(coding, "backtest")).text
    assert "ledger.jsonl, line 6" in page
    assert CHANGELOG in page
    assert secret not in str(coding.jobs.values().get())
    assert not coding.events.exists()


def test_a_preview_is_applied_once_and_its_upload_is_then_dropped(client, coding):
    client.post(url(coding, "backtest"), {"history": ledger(map(json.dumps, requests(CHANGELOG, 5)))})
    work_off_queue()
    apply = url(coding, "backtest-apply", coding.jobs.get().pk)
    client.post(apply)
    assert "already applied" in client.post(apply, follow=True).text
    work_off_queue()
    assert coding.events.count() == 5
    assert coding.jobs.get().arguments == {}
