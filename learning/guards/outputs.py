"""Whether a command's output shows a failure. It speaks where a pipe has hidden the exit status."""

import re

ENDS_CHARACTERS = 3_000  # of each end; a check says how it went at the very start or the very end

# Each is tried only on the lines that hold its word, since that is many times as fast.
_FAILURES = {
    "fail": r"^[ \t-]*(?:FAIL(?:ED|URE)?\b|\(fail\))|\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)?\b"
    r"|\b(?:task|[Cc]ommand|[Bb]uild|BUILD|result:|[Cc]ompilation) (?:failed|FAILED|FAILURE)|\.{5}Failed$",
    "err": r"\] Error \d|\b[1-9]\d* errors?\b(?! \(\d+ fixed, 0 remaining)|^(?:npm ERR!|npm error|error[:\[])"
    r"|\berror TS\d|:\d+: (?:fatal )?error\b",
    "exit": r"(?i)^\W*exit(?:[ _]code| status)?[:= ] ?[1-9]\d{0,2}\s*$|\bexited with (?:code|status) [1-9]",
    "issue": r"^[1-9]\d* issues?:",
    "traceback": r"^Traceback \(most recent call last\)",
    "command not found": r": command not found",
}
_DIAGNOSTIC = r"\n[\w./-]+\.\w+:\d+:\d+: (?!warning|note|info|hint)"  # a compiler's or a linter's


def may_hide_status(line: str) -> bool:
    return "|" in line or ";" in line or "\n" in line or "&&" in line


def shows_failure(output: str) -> bool:
    if len(output) > 2 * ENDS_CHARACTERS:
        output = f"{output[:ENDS_CHARACTERS]}\n{output[-ENDS_CHARACTERS:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[\d;]*m", "", output)
    output = f"\n{output}\n"
    lower = output.encode(errors="replace").lower().decode()  # of the same length
    for word, expression in _FAILURES.items():
        end = 0
        while (at := lower.find(word, end)) >= 0:
            end = output.find("\n", at)
            if re.search(expression, output[output.rfind("\n", 0, at) + 1 : end].rstrip()):
                return True
    return bool(re.search(_DIAGNOSTIC, output))
