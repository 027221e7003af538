import webbrowser

import pytest
from click.testing import CliRunner

from smlearn_site.cli import cli
from smlearn_site.cli.serving import server


@pytest.mark.parametrize(("has_browser", "said"), [(True, "is opening"), (False, "No browser was found")])
def test_open_says_whether_there_is_a_browser(monkeypatch, has_browser, said):
    def get():
        if not has_browser:
            raise webbrowser.Error

    monkeypatch.setattr(webbrowser, "get", get)
    monkeypatch.setattr(webbrowser, "open", lambda _: has_browser)
    monkeypatch.setattr(server.launcher, "running_link", lambda: "http://127.0.0.1:1/signin/?key=secret")
    output = CliRunner().invoke(cli, ["open"], catch_exceptions=False).output
    assert said in output and "secret" not in output
