import re

from django.urls import reverse

from learning.selectors.briefing import standing_answers
from learning.services.forgetting.forget import event_forget

KEYS = r"mentor|global|trial|question|pass|uses|Strength|activated|proposed|person|open|blocked"


def test_commands_and_chat_name_no_key_in_a_chinese_workspace(investor, command):
    def run(*words, stdin=""):
        return command(*words, at=investor.path, stdin=stdin)

    taught = run("teach", stdin="1、在手订单有多少？\n2、大股东质押比例多少？\n3、报告不用写免责声明了")
    first, second = investor.proposals.order_by("code")
    run("decide", first.code, "adopt")
    answers = standing_answers(investor, "zh")
    stories = [run("why", one.code) for one in (investor.rules.get(), second, investor.vetoes.get())]
    assert "[人工教学, 全局]" in taught
    assert "[试用中]" in answers["learned"] and "[人工教学]" in answers["proposals"]
    assert re.findall(KEYS, "".join([taught, *answers.values(), *stories])) == []


def test_an_erased_rule_is_called_erased_on_the_pages(investor, command, admin_client):
    command("teach", "--yes", at=investor.path, stdin="在手订单有多少？")
    event_forget(investor.events.get(), actor="person")
    for name, *more in (("rules",), ("events",), ("rule", investor.rules.get().code)):
        address = reverse(f"learning:{name}", args=[investor.uid, *more])
        page = admin_client.get(address, headers={"accept-language": "zh-CN"}).text.partition("<main")[2]
        assert "已抹除" in page and "[forgotten]" not in page
