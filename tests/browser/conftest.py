import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import WEB
from tests.service.conftest import _no_real_service  # noqa: F401
from tests.service.harness import PATIENCE, serving


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page")) as service:
        yield service


@pytest.fixture(scope="session")
def job(served):
    """A finished job, which tests only read."""
    job = served.ended(served.submit(WEB, folds=2, name="Pond"))
    assert job["status"] == "succeeded", job["error"]
    return job


# Playwright runs an event loop in this thread, which must be gone before other tests start theirs.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need chromium on PATH."
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens an address. Any script error, breach of the policy or request elsewhere then fails the test."""
    contexts, faults = [], []

    def note(message):
        # A refusal by the service is logged too, and is the page's to show.
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def open_page(service, address="/", **options):
        origin = str(service.http.base_url).rstrip("/")
        contexts.append(context := browser.new_context(base_url=origin, **options))
        context.set_default_timeout(1000 * PATIENCE)
        context.on("console", note)
        context.on("weberror", lambda event: faults.append(event.error.stack))
        ours = (f"{origin}/", "blob:", "data:")
        context.on("request", lambda request: request.url.startswith(ours) or faults.append(request.url))
        page = context.new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
