"""`smlearn screen`: the offline screen as a filter. It needs no database and stores nothing."""

import json
import sys
from pathlib import Path

import click

from smlearn_site.cli.common import folder_option, warn

LINE_BYTES = 4 * 1024 * 1024


@click.command()
@click.option("--profile", "profile_name", metavar="NAME", help="coding or investor. Default: the workspace's.")
@folder_option
def screen(folder: Path, profile_name: str | None) -> None:
    """Show what capture would make of messages, without a judge.

    Reads one {"text": ...} object a line on stdin and prints one {"type", "raw"} line for each. The type is null
    when nothing is kept. A bad line gets an "error" too, and the exit status is 1.
    """
    from learning.capture import screen as offline
    from learning.capture.lines import bounded_lines
    from learning.capture.messages import clean_message
    from learning.capture.typed import typed_text
    from learning.profiles import load_profile
    from learning.workspace.marker import find_root, read_marker

    root = None if profile_name else find_root(str(folder))
    profile = load_profile(profile_name or (root and read_marker(root).get("profile")) or "coding")
    failed = False
    for number, line in enumerate(bounded_lines(sys.stdin.buffer, LINE_BYTES), start=1):
        result: dict[str, str | None] = {"type": None, "raw": ""}
        try:
            if (text := _text_of(line)) is None:
                continue
        except (ValueError, RecursionError) as error:
            failed = True
            result["error"] = f"line {number}: {error}"
            warn(result["error"])
        else:
            finding = offline.screen(clean_message(typed_text(text), broad_trades=profile.broad_trades), profile)
            if finding and not finding.unresolved:
                result = {
                    name: getattr(finding, name) for name in ("type", "raw", "sub", "apr") if getattr(finding, name)
                }
        click.echo(json.dumps(result, ensure_ascii=False))
    if failed:
        raise SystemExit(1)


def _text_of(line: bytes | None) -> str | None:
    if line is None:
        raise ValueError(f"longer than {LINE_BYTES:,} bytes")
    try:
        if not (written := line.decode("utf-8-sig").strip()):
            return None
        fields = json.loads(written)
    except UnicodeDecodeError as error:
        raise ValueError("not UTF-8 text") from error
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}); give one object a line") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise ValueError('expected an object with a "text" string')
    return fields["text"]
