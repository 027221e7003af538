from pathlib import Path

from tests.faults.sites import DEMANDS

TRANSCRIPTS = Path(__file__).parents[1] / "data/agents"


def test_without_a_judge_no_command_opens_a_socket(site):
    history = site.base / "history.jsonl"
    site.append([*site.demand(DEMANDS[2], "docs"), site.event("plain", "sort the rows")], history)
    (site.base / "other").mkdir()
    for words in (
        ["init", "--workspace", site.base / "other"],
        ["import", TRANSCRIPTS],
        ["replay", history],
        ["learn"],
        ["teach", "--yes"],
    ):
        assert site.run(*words, stdin="Ask who owns the table\n", no_sockets=True).sockets == []


def test_a_configured_endpoint_is_seen_by_the_same_watch(site):
    # The attempt is refused before any socket exists, so nothing is contacted.
    site.run("config", "set", "judge.url", "http://127.0.0.1:9/v1")
    site.run("config", "set", "judge.model", "any")
    site.append(site.demand(DEMANDS[2], "docs"))
    assert site.attempt("learn", no_sockets=True).sockets
