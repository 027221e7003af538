import os
import signal
import socket

import httpx
import pytest
from django.contrib.auth.models import User

from learning.workspace.ledger import append_events
from smlearn_base.errors import Refused
from smlearn_site import launcher
from tests.serving.processes import PATIENCE_SECONDS, running, wait_for
from tests.teams.desk import PNPM, correction

SERVE = ("serve", "--port", 0, "--no-browser")


@pytest.mark.slow
def test_with_only_serve_running_corrections_become_a_rule_and_kill_leaves_no_worker(smlearn, folder, home):
    smlearn("init")
    overlay = folder / ".learning/overlays/implement.overlay.md"
    with running(*SERVE) as server, httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
        link = server.stdout.readline().strip()
        assert link.startswith("http://127.0.0.1:")
        assert browser.get(link.partition("/signin")[0]).url.path == "/signin/"
        assert folder.name in browser.get(link).text

        second = smlearn(*SERVE, check=False)
        assert second.returncode and "already running" in second.stderr and link in second.stderr

        wait_for((home / "worker-alive").exists, "the worker")
        append_events(folder, [correction(PNPM, days_ago=days, skill="implement") for days in range(5)])
        wait_for(lambda: overlay.exists() and "pnpm" in overlay.read_text("utf-8"), "the rule")

        server.kill()
        assert "Traceback" not in server.communicate(timeout=PATIENCE_SECONDS)[1]
    assert not (home / "worker-alive").exists()


@pytest.mark.skipif(os.name != "posix", reason="signals and file modes")
@pytest.mark.slow
def test_ctrl_c_ends_everything_and_the_data_is_its_owners_alone(smlearn, home):
    (home / "smlearn.sqlite3").unlink()
    home.chmod(0o755)
    with running(*SERVE, umask=0o022) as server:
        wait_for((home / "worker-alive").exists, "the worker")
        private = [home, home / "secret-key", home / "server-link", *home.glob("smlearn.sqlite3*")]
        assert [path.name for path in private if path.stat().st_mode & 0o077] == []
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=PATIENCE_SECONDS)[1]
        assert server.returncode == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the workers are tied to their parent as they are forked")
@pytest.mark.slow
def test_a_killed_worker_takes_its_processes_with_it(smlearn, home):
    with running("worker") as worker:
        wait_for((home / "worker-alive").exists, "the worker")
        worker.kill()
        assert "worker started" in worker.communicate(timeout=PATIENCE_SECONDS)[0]


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(Refused, match=f"port {port} is in use"):
            launcher.listen("127.0.0.1", port)


def test_other_machines_are_let_in_only_with_accounts_and_host_names(db, settings):
    launcher.check_exposure("::1")
    with pytest.raises(Refused, match=r"team user add.*SMLEARN_ALLOWED_HOSTS"):
        launcher.check_exposure("0.0.0.0")
    User.objects.create_user("member")
    settings.PUBLIC_HOSTS = ["*"]
    with pytest.raises(Refused, match="SMLEARN_ALLOWED_HOSTS"):
        launcher.check_exposure("")
    settings.PUBLIC_HOSTS = ["learn.example.com"]
    launcher.check_exposure("0.0.0.0")


@pytest.mark.slow
def test_behind_a_tls_proxy_sign_in_works_with_secure_cookies(smlearn):
    smlearn("team", "user", "add", "member", stdin="a long pass phrase\n")
    settings = {"SMLEARN_ALLOWED_HOSTS": "learn.example.com", "SMLEARN_TLS_PROXY": "127.0.0.1"}
    forwarded = {"Host": "learn.example.com", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"}
    with running("web", "--port", 0, env=os.environ | settings) as web:
        address = web.stdout.readline().split()[-1] + "/signin/"
        with httpx.Client(headers=forwarded, trust_env=False, timeout=60) as proxy:
            csrf = proxy.get(address).cookies["smlearn_csrf"]
            form = {"username": "member", "password": "a long pass phrase", "csrfmiddlewaretoken": csrf}
            headers = {"Origin": "https://learn.example.com", "Cookie": f"smlearn_csrf={csrf}"}
            response = proxy.post(address, data=form, headers=headers)
    assert response.status_code == 302
    assert all("Secure" in cookie for cookie in response.headers.get_list("Set-Cookie"))
    assert "Strict-Transport-Security" in response.headers
