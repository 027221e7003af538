from learning.selectors.settings import user_settings
from tests.pages.furniture import url


def test_choosing_a_kind_of_judge_drops_the_settings_of_the_others(client, coding):
    filled = {"command": "my-judge --json", "url": "http://127.0.0.1:9/v1", "model": "small", "preset": "claude"}
    client.post(url(coding, "judge-save"), filled | {"kind": "endpoint"})
    assert user_settings() == {"judge.url": filled["url"], "judge.model": "small"}
    client.post(url(coding, "judge-save"), filled | {"kind": "command"})
    assert user_settings() == {"judge.command": "my-judge --json"}
    client.post(url(coding, "judge-save"), filled | {"kind": "offline"})
    assert user_settings() == {}


def test_a_refused_judge_leaves_the_earlier_one(client, coding):
    client.post(url(coding, "judge-save"), {"kind": "command", "command": "my-judge"})
    wrong = {"kind": "endpoint", "url": "http://127.0.0.1:9/v1", "model": "small", "key_env": "sk-not a name"}
    assert "not the key itself" in client.post(url(coding, "judge-save"), wrong, follow=True).text
    assert user_settings() == {"judge.command": "my-judge"}


def test_paths_are_saved_with_the_workspace(client, coding):
    assert "STYLE.md" in client.post(url(coding, "paths-save"), {"norms": "STYLE.md"}, follow=True).text
    coding.refresh_from_db()
    assert "norms" not in coding.options, "there is no such file"
    (coding.path / "STYLE.md").write_text("Be brief.")
    client.post(url(coding, "paths-save"), {"norms": "STYLE.md"})
    coding.refresh_from_db()
    assert coding.options["norms"] == "STYLE.md"
