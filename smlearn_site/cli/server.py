import logging
import os
import threading
import webbrowser

import click

from smlearn_site import launcher
from smlearn_site.boot import boot
from smlearn_site.cli.common import say, warn

DEFAULT_PORT = 8765
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes any free port."
)


@click.command()
@click.option("--demo", is_flag=True, help="Add demo workspaces, learned from a shipped history.")
@port_option
@click.option("--no-browser", is_flag=True, help="Only print the sign-in link.")
def serve(demo: bool, port: int, no_browser: bool) -> None:
    """Start the dashboard and its worker on this machine, and print a sign-in link."""
    launcher.stop_on_signals()
    boot()
    from smlearn_site.signin import link_issue

    _log_to("stderr", logging.WARNING)
    with launcher.sole_launcher() as link_file, launcher.listen(launcher.LOOPBACK, port) as listener:
        link = launcher.address_of(listener) + link_issue()
        if demo:
            from django.urls import reverse

            from smlearn_site.demo import demo_prepare

            link += "&next=" + reverse("learning:overview", args=[demo_prepare(warn)[0].uid])
        link_file.write_text(link)
        with launcher.worker_running():
            warn("SM Learn is running; Ctrl-C stops it. Sign in with this link:")
            say(link)
            if not no_browser:  # in a thread, since a text-mode browser does not return
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            launcher.serve_pages(listener)


@click.command()
@click.option("--host", default=launcher.LOOPBACK, show_default=True, help="The address to listen on.")
@port_option
def web(host: str, port: int) -> None:
    """Serve the pages and the API to accounts, without a worker. Logs go to stdout."""
    launcher.stop_on_signals()
    boot()
    _log_to("stdout", logging.INFO)
    launcher.check_exposure(host)
    with launcher.listen(host, port) as listener:
        logging.getLogger(__name__).info("listening on %s", launcher.address_of(listener))
        launcher.serve_pages(listener)


@click.command()
@click.option("--processes", type=click.IntRange(1, 64), default=2, show_default=True, help="Tasks run at once.")
@click.option("--attached", is_flag=True, hidden=True)
def worker(processes: int, attached: bool) -> None:
    """Run background work, without pages. Any number of workers may share a database. Logs go to stdout."""
    boot()
    from smlearn_site.worker import work

    _log_to("stdout", logging.WARNING if attached else logging.INFO)
    work(processes=processes, until_stdin_ends=attached)


def _log_to(stream: str, usual_level: int) -> None:
    named = os.environ.get("SMLEARN_LOG_LEVEL", "").upper()
    if named and named not in logging.getLevelNamesMapping():
        raise click.ClickException(f"SMLEARN_LOG_LEVEL is {named!r}; choose DEBUG, INFO, WARNING or ERROR")
    level = named or usual_level
    logging.basicConfig(
        stream=click.get_text_stream(stream),  # type: ignore[arg-type]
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
