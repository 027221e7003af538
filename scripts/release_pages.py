"""For `release_fixture.py`: use the pages with no worker, so that queued work and offers to undo stay behind."""

import json
import re
from pathlib import Path

from smlearn_site.boot import boot

TAUGHT = "Name the owner of every open question"
UPLOADED = "Spell out each abbreviation at its first use"


def main() -> None:
    boot()
    from django.contrib.auth.models import User
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client
    from django.urls import reverse

    from learning.models import Workspace
    from learning.services.storing.self_check import confidence_note

    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(User.objects.create_superuser("person"))
    coding, investor = (Workspace.objects.get(root=str(Path.cwd() / name)) for name in ("coding", "investor"))

    def post(workspace: Workspace, route: str, *parts: object, **fields: object) -> None:
        answer = client.post(reverse(f"learning:{route}", args=[workspace.uid, *parts]), fields)
        if answer.status_code != 302:
            raise SystemExit(f"{route} answered with status {answer.status_code}")

    skill = investor.proposals.get(kind="new-skill", status="open")
    post(investor, "decide", skill.code, decision="adopt", version=skill.version)
    rule = coding.rules.filter(status="trial", layer="global").earliest("code")
    page = client.get(reverse("learning:promote", args=[coding.uid, rule.code])).text
    post(coding, "promote-write", rule.code, seen=re.findall(r'name="seen" value="(.*?)"', page)[0])

    rule = coding.rules.filter(status="trial").latest("code")
    rule.confidence = 0.8  # the recorded judge states none, and with one a revoke also tells the monitor
    confidence_note(rule)
    post(coding, "rule-revoke", rule.code)
    post(coding, "teach", text=f"- {TAUGHT}")
    event = {"id": "uploaded.1", "ts": "2026-09-01T10:05", "type": "correction", "raw": UPLOADED}
    post(coding, "backtest", history=SimpleUploadedFile("uploaded.jsonl", json.dumps(event).encode()))
    post(coding, "backtest-apply", coding.jobs.get(kind="preview").pk)  # agrees to its cost
    post(investor, "learn")


if __name__ == "__main__":
    main()
