import pytest
from click.testing import CliRunner

from smlearn_site.cli import cli


@pytest.fixture(autouse=True)
def own_patterns(settings, home):
    settings.HOME = home


@pytest.fixture
def run(db, monkeypatch, folder):
    """The command in this process, on the test database, in a folder that is no workspace."""
    for module in ("monitor", "calibration"):
        monkeypatch.setattr(f"smlearn_site.cli.monitoring.{module}.boot", lambda: None)
    monkeypatch.chdir(folder)

    def invoke(*words, stdin=None, ok=True):
        result = CliRunner().invoke(cli, [str(word) for word in words], input=stdin, catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result

    return invoke
