import json

from tests.capturing.samples import DATA, write_lines


def test_importing_the_samples_lists_what_was_typed_and_warns_of_a_changed_format(smlearn, tmp_path):
    expected = json.loads((DATA / "agents/expected.json").read_text(encoding="utf-8"))
    changed = write_lines(tmp_path / "changed.jsonl", [{"speaker": "human", "words": "never use pip"}] * 2)
    samples = [DATA / "agents" / name for name in expected]
    smlearn("init")
    warnings = smlearn("import", *samples, *samples, changed, check=False).stderr
    listed = [message["text"] for message in json.loads(smlearn("messages", "--json").stdout)]
    assert sorted(listed) == sorted(text for texts in expected.values() for text in texts)
    assert "changed.jsonl: 0 messages in 2 lines" in warnings
