import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from smlearn_site.signin import link_issue

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package", autouse=True)
def browser():
    """Closed when these tests end, since Playwright keeps an event loop running that other tests would trip over."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Django takes that loop for asynchronous code
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        connections.close_all()


@pytest.fixture
def console_errors():
    """Any that a test leaves in here fails it."""
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def open_page(browser, live_server, transactional_db, console_errors):
    """Open a page in a browser of its own, with these context options."""
    contexts = []

    def open_page(*, signed_in=True, **options):
        contexts.append(browser.new_context(base_url=live_server.url, **{"locale": "en-US"} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and console_errors.append((page.url, message.text)))
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        if signed_in:
            page.request.get(link_issue(), max_redirects=0)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def furnished(transactional_db, furnished):
    return furnished
