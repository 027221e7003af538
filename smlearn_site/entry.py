"""The `smlearn` command. Hooks are turned to before anything else is imported, since an agent waits for them."""

import gc
import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        gc.disable()
        from learning.agents.hook import main as hook

        hook(sys.argv[2:])
        os._exit(0)  # it has closed and flushed all that it wrote, and tidying up would add a tenth to its time

    # Rules and quotations are not always within a Windows console's code page.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]

    gc.set_threshold(50_000)  # the default spends a sixth of a short command on collecting while libraries load

    if sys.argv[1:2] == ["check"]:
        from smlearn_site.checking import check_run, plain_options

        if (options := plain_options(sys.argv[2:])) is not None:
            os._exit(check_run(**options))  # it too has flushed what it printed

    from smlearn_site.cli import cli

    cli(prog_name="smlearn")
