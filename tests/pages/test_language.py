from tests.pages.furniture import url


def test_stored_reasons_follow_the_readers_language(client, furnished):
    page = client.get(url(furnished, "proposals"), headers={"Accept-Language": "zh-CN"}).text
    assert "需要人来决定。" in page
    assert "旧规则" in page
