"""What `smlearn check` found, for a terminal, a script, GitHub's log and code scanning. A rule's text stays text."""

import json

from learning.project.checking import Finding
from learning.project.guard_file import as_plain_text


def as_text(findings: list[Finding], language: str) -> str:
    lines = []
    for one in findings:
        path = as_plain_text(f"./{one.path}" if one.path.lstrip().startswith("::") else one.path)
        lines += [f"{path}:{one.line}: {_severity(one)}: {one.guard.text} [{one.guard.code}]"]
        lines += [f"    {one.way_out.in_language(language)}"]
    return "\n".join(lines)


def as_json(findings: list[Finding], language: str) -> str:
    listed = [
        {"id": one.guard.code, "level": one.guard.level, "path": one.path, "line": one.line, "text": one.guard.text}
        for one in findings
    ]
    return json.dumps(listed, ensure_ascii=False, indent=2)


def as_annotations(findings: list[Finding], language: str) -> str:
    def escaped(text: str, signs: str = "") -> str:
        return "".join(f"%{ord(one):02X}" if one in f"%\r\n{signs}" else as_plain_text(one) for one in text)

    return "\n".join(
        f"::{_severity(one)} file={escaped(one.path, ':,')},line={one.line},title={one.guard.code}"
        f"::{escaped(_message(one, language))}"
        for one in findings
    )


def as_sarif(findings: list[Finding], language: str) -> str:
    from urllib.parse import quote

    guards = {one.guard.code: one.guard for one in findings}
    rules = [{"id": code, "shortDescription": {"text": _literal(guard.text)}} for code, guard in guards.items()]
    results = [
        {
            "ruleId": one.guard.code,
            "level": _severity(one),
            "message": {"text": _literal(_message(one, language))},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {
                            "uri": quote(one.path, errors="surrogateescape"),
                            "uriBaseId": "%SRCROOT%",
                        },
                        "region": {"startLine": one.line},
                    }
                }
            ],
        }
        for one in findings
    ]
    run = {"tool": {"driver": {"name": "SM Learn", "rules": rules}}, "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, ensure_ascii=False, indent=2)


def _literal(text: str) -> str:
    """In a SARIF message, brackets make a link and braces a placeholder."""
    return text.replace("[", "\\[").replace("]", "\\]").replace("{", "{{").replace("}", "}}")


def _severity(finding: Finding) -> str:
    return "error" if finding.fails else "warning"


def _message(finding: Finding, language: str) -> str:
    return f"{finding.guard.text} {finding.way_out.in_language(language)}"


FORMATS = {"text": as_text, "github": as_annotations, "sarif": as_sarif, "json": as_json}
