"""A shared service, on which every call needs a key."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import LINKS, button, downloaded_rows, drop, heading, start
from tests.service.harness import prepared

pytestmark = pytest.mark.services


def sign_in(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def test_everything_works_with_a_key_that_no_address_holds(tmp_path, visit):
    with prepared(tmp_path, require_keys=True) as service:
        key = service.new_key("lab")
        service.start()
        page, addresses = visit(service), []
        page.context.on("request", lambda request: addresses.append(request.url))
        sign_in(page, "wrong")
        expect(page.get_by_role("alert")).to_contain_text("unknown or was revoked")
        sign_in(page, key)
        drop(page, LINKS)
        job_id = start(page)
        assert len(downloaded_rows(page, "Download CSV")) == 20 * 19 - 64

        page.reload()
        with page.expect_popup() as popup:
            page.get_by_role("link", name="Open the report").click()
        report = popup.value
        expect(report.locator("body")).to_contain_text("pond.csv")
        expect(report.locator("svg, img").first).to_be_visible()

        assert any(address.endswith(f"{job_id}/events") for address in addresses)
        assert not any(key in address for address in [*addresses, page.url, report.url])
        assert page.evaluate("localStorage.length") == 0
        button(page, "Forget key").click()
        expect(heading(page, "Enter your key")).to_be_visible()
        page.get_by_label("Remember it on this device").check()
        sign_in(page, key)
        expect(heading(page, "pond.csv")).to_be_visible()
        later = page.context.new_page()
        later.goto(page.url)
        expect(heading(later, "pond.csv")).to_be_visible()
