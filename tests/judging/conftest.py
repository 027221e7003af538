import os
import sys

import pytest

from learning.judges.questions import label_payload, whole_question
from learning.profiles import load_profile


@pytest.fixture
def question():
    events = [{"id": "s.1", "type": "correction", "raw": '时间用 UTC"; $(touch pwned)'}]
    return whole_question("Q-1", "label", label_payload(events, [], load_profile("coding")))


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Install Python source as a program. PATH holds nothing else, so no real agent can be run."""
    folder = tmp_path / "stand ins"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(name, source):
        script = folder / f"{name}-source.py"
        script.write_text(f"import json, os, sys\n{source}", encoding="utf-8")
        if os.name == "nt":
            (folder / f"{name}.cmd").write_text(f'@"{sys.executable}" -S "{script}" %*')
        else:
            (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "$@"\n')
            (folder / name).chmod(0o755)

    return install
