import json

import pytest

from smlearn_site.checking import check_run
from tests.connecting.conftest import command, feed, fire, git, launched, repository, talk  # noqa: F401

TEXT = "Log through the logger, never with console.log."
NO_LOG = {"on": "edit", "paths": ["*.ts"], "code": "console.log($$$)"}


def table(code="no-log", text=TEXT, level="block", guard=NO_LOG):
    fields = {"id": code, "text": text, "level": level, **guard}
    return "[[guard]]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in fields.items())


class Project:
    def __init__(self, path):
        self.path = repository(path)

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink(missing_ok=True)
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.write(files)
        git(self.path, "add", "-A", "--", *files)
        git(self.path, "commit", "-qm", "Change it")


@pytest.fixture
def project(folder):
    return Project(folder)


@pytest.fixture
def check(folder, capsys):
    """The exit status, what was printed and what was said."""

    def run(at=folder, **options):
        capsys.readouterr()
        return check_run(str(at), **options), *capsys.readouterr()

    return run
