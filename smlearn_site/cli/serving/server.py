import logging
import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TextIO

import click

from learning.agents.hooks.launch import launch
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site import launcher
from smlearn_site.boot import boot
from smlearn_site.cli.common import say, warn
from smlearn_site.demo import home as demo_home

DEFAULT_PORT = 8765
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes any free port."
)


@click.command()
@click.option("--demo", is_flag=True, help="Show demo workspaces, learned from a shipped history, in place of yours.")
@port_option
@click.option("--no-browser", is_flag=True, help="Only print the sign-in link.")
def serve(demo: bool, port: int, no_browser: bool) -> None:
    """Start the dashboard and its worker on this machine, and print a sign-in link."""
    launcher.stop_on_signals()
    _log_to(sys.stderr, logging.WARNING)
    if demo:
        demo_home.demo_home_enter()
    with launcher.sole_launcher() as link_file, launcher.listen(launcher.LOOPBACK, port) as listener:
        if demo:
            _demo_prepare()
        boot()
        from smlearn_site.signin import link_issue

        link = launcher.address_of(listener) + link_issue()
        link_file.write_text(link)
        with launcher.worker_running():
            warn(Words("SM Learn is running; Ctrl-C stops it. Sign in with this link:"))
            say(link)
            if not no_browser:  # in a thread, since a text-mode browser does not return
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            launcher.serve_pages(listener)


@click.command("open")
def open_() -> None:
    """Open the dashboard in the browser. If it is not running, it is started and goes on in the background."""
    if link := launcher.running_link():
        webbrowser.open(link)
    else:
        launch(str(Path.home()), str(data_home()), "serve", "--port", str(launcher.free_port(DEFAULT_PORT)))
    try:
        webbrowser.get()
    except webbrowser.Error:
        say(Words("No browser was found here. `smlearn serve` prints the link that signs you in to the dashboard."))
    else:
        say(Words("The dashboard is opening in your browser."))


@click.command()
@click.option("--host", default=launcher.LOOPBACK, show_default=True, help="The address to listen on.")
@port_option
def web(host: str, port: int) -> None:
    """Serve the pages and the API to accounts, without a worker. Logs go to stdout."""
    launcher.stop_on_signals()
    boot()
    _log_to(sys.stdout, logging.INFO)
    launcher.check_exposure(host)
    with launcher.marked_running(), launcher.listen(host, port) as listener:
        logging.getLogger(__name__).info("listening on %s", launcher.address_of(listener))
        launcher.serve_pages(listener)


@click.command()
@click.option("--processes", type=click.IntRange(1, 64), default=2, show_default=True, help="Tasks run at once.")
@click.option("--attached", is_flag=True, hidden=True)
def worker(processes: int, attached: bool) -> None:
    """Run background work, without pages. Any number of workers may share a database. Logs go to stdout."""
    boot()
    from smlearn_site.worker import work

    _log_to(sys.stdout, logging.WARNING if attached else logging.INFO)
    with launcher.marked_running():
        work(processes=processes, until_stdin_ends=attached)


def _demo_prepare() -> None:
    if not demo_home.demo_is_current():
        demo_home.demo_clear()
        boot()
        from smlearn_site.demo.workspaces import demos_make

        demos_make(data_home() / demo_home.FOLDERS, warn)
        demo_home.demo_mark_current()
    warn(Words("The demo lives in {data_home}, apart from your own workspaces.", data_home=data_home()))


def _log_to(stream: TextIO, usual_level: int) -> None:
    named = os.environ.get("SMLEARN_LOG_LEVEL", "").upper()
    if named and named not in logging.getLevelNamesMapping():
        raise Refused("SMLEARN_LOG_LEVEL is {named!r}; choose DEBUG, INFO, WARNING or ERROR", named=named)
    level = named or usual_level
    logging.basicConfig(
        stream=stream,
        level=level,
        format="%(asctime)s %(levelname)s %(name)s %(message)s",
        force=True,
    )
    queue_log = logging.getLogger("django-q")
    queue_log.handlers.clear()
    queue_log.propagate = True
    queue_log.setLevel(level)
    # Requests that wait for a thread, a missing favicon and each call of a judge are not news.
    for name in ("waitress.queue", "httpx", *(["django.request"] if level == logging.WARNING else [])):
        logging.getLogger(name).setLevel(logging.ERROR)
