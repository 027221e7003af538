"""An analyst who has typed nothing but `smlearn serve`."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.builders import ScriptedJudge
from tests.files.conftest import SAMPLE
from tests.serving.processes import running

KEY = "a-pasted-key"
ITEMS = ("列出主要租约的到期年份", "说明汇率变动对毛利的影响")


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = json.loads(body["messages"][-1]["content"].partition("\n")[2])
        answer = {"rule": asked["evidence"][0]["raw"]} if asked["kind"] == "draft" else ScriptedJudge().answer(asked)
        self.send_response(200 if self.headers["Authorization"] == f"Bearer {KEY}" else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": json.dumps(answer)}}]}).encode())

    def log_message(self, *_):
        """Keep the test's output clean."""


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def test_a_harness_workspace_is_taken_over_a_judge_set_and_a_list_taught_in_chinese(browser, folder, home, endpoint):
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    (folder / "dot-learning").rename(folder / ".learning")
    with running("serve", "--port", 0, "--no-browser") as server, browser.new_context(locale="zh-CN") as context:
        page = context.new_page()
        page.goto(server.stdout.readline().strip())
        page.get_by_label("文件夹").fill(str(folder))
        page.get_by_role("button", name="添加此文件夹").click()
        expect(page.get_by_text("文件夹已添加")).to_be_visible()
        page.get_by_role("button", name="连接 Investor Harness").click()
        expect(page.get_by_role("button", name="断开 Investor Harness")).to_be_visible()
        set_up = page.url
        page.get_by_role("button", name="体检").click()
        expect(page.get_by_role("button", name="重新")).to_be_visible()

        page.goto(set_up)
        page.get_by_role("link", name="打开设置").click()
        page.locator("[name=kind]").select_option("endpoint")
        for name, value in {"url": endpoint, "model": "small", "key": KEY}.items():
            page.locator(f"[name={name}]").fill(value)
        page.get_by_role("button", name="保存评审").click()
        page.get_by_role("button", name="调用一次进行测试").click()
        expect(page.get_by_text("可以正常回答")).to_be_visible()

        page.goto(page.url.replace("settings", "teach"))
        page.locator("form textarea[name=text]").first.fill("\n".join(ITEMS))
        page.locator("[name=skill]").select_option("thesis")
        page.locator("form:has([name=skill]) button").click()
        expect(page.get_by_role("article").filter(has_text=ITEMS[1])).to_be_visible()
        expect(page.locator("[hx-trigger='every 1s']")).to_have_count(0)  # the job has ended, and the redrawing with it
        page.locator("form[action$='confirm/'] button").click()
        expect(page.get_by_role("status").filter(has_text="生效")).to_be_visible()

    overlays = "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.overlay.md"))
    assert all(item in overlays for item in ITEMS)
    holders = [path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert [path.stat().st_mode & 0o777 for path in holders] == [0o600]
