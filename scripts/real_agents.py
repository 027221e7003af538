"""Install the pinned agents from npm, and run tests/real_agents against them where no network can be reached.

`python dev.py agents [PYTEST ARGUMENTS]` runs this. SMLEARN_AGENT_PROGRAMS names the folder for the programs.
With `--install` it runs no test, so that the download can go on beside other work.
"""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = Path(os.environ.get("SMLEARN_AGENT_PROGRAMS") or ROOT / ".agent-programs").resolve()
VERSIONS = {"@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.3", "@github/copilot": "1.0.102"}
TESTS = "tests/real_agents"
INSIDE, INSTALL_ONLY = "--inside-the-namespace", "--install"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def installed_version(package: str) -> str:
    manifest = PROGRAMS / "node_modules" / package / "package.json"
    return json.loads(manifest.read_bytes())["version"] if manifest.is_file() else ""


def install() -> None:
    if missing := [f"{name}@{version}" for name, version in VERSIONS.items() if installed_version(name) != version]:
        print(f"Installing {', '.join(missing)} into {PROGRAMS} (about 1 GB) ...", file=sys.stderr)
        quietly = ["--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", "--prefix", PROGRAMS, *quietly, *missing], check=True)


def isolation() -> list[str]:
    """The words that start a command in a network of its own. Empty where the system does not allow it."""
    if not shutil.which("unshare"):
        return []
    words = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    return [] if subprocess.run([*words, "true"], capture_output=True, check=False).returncode else words


def run_tests(arguments: list[str]) -> int:
    import fcntl

    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    chosen = [] if any(word.startswith(TESTS) for word in arguments) else [TESTS]
    workers = [] if arguments else ["-n", "2"]
    command = [sys.executable, "-m", "pytest", "-q", *workers, *chosen, *arguments]
    return subprocess.run(command, cwd=ROOT, check=False).returncode


def main(arguments: list[str]) -> int:
    if arguments[:1] == [INSIDE]:
        return run_tests(arguments[1:])
    isolated = isolation()
    if not isolated or not shutil.which("npm"):
        lacking = "npm is not installed" if isolated else "`unshare --net` cannot make a network namespace here"
        print(f"Skipped the tests with the real agents: {lacking}.", file=sys.stderr)
        return 0
    install()
    if arguments == [INSTALL_ONLY]:
        return 0
    return subprocess.run([*isolated, sys.executable, __file__, INSIDE, *arguments], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
