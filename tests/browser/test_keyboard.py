"""The whole way without a pointer."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import LINKS, button, downloaded, heading

pytestmark = pytest.mark.services

MOST_STOPS = 80


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(MOST_STOPS):
        if control.evaluate("element => element === document.activeElement"):
            expect(control).to_have_css("outline-style", "solid")
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reached {control}")


def press(page, control):
    tab_to(page, control)
    page.keyboard.press("Enter")


def test_from_choosing_a_file_to_deleting_the_job(served, visit, tmp_path):
    (file := tmp_path / "by-keyboard.csv").write_bytes(LINKS[1])
    page = visit(served)
    with page.expect_file_chooser() as chooser:
        press(page, button(page, "Choose files"))
    chooser.value.set_files(file)
    expect(page.locator("#announcer")).to_contain_text("20 species, 64 links")
    press(page, page.locator("summary", has_text="Method and testing"))
    tab_to(page, page.get_by_label("Rounds of testing"))
    page.keyboard.type("2")
    press(page, button(page, "Find missing links"))

    tab_to(page, page.get_by_label("Search by species"))
    page.keyboard.type("taxon")
    press(page, button(page, "Taxon B"))
    expect(page.locator("#announcer")).to_contain_text("pairs with Taxon B")
    why = page.get_by_role("button", name="Why?").first
    press(page, why)
    expect(why).to_have_attribute("aria-expanded", "true")
    expect(heading(page, "The evidence")).to_be_visible()
    ranking = downloaded(page, lambda: press(page, button(page, "Download CSV")))
    assert len(ranking.splitlines()) == 1 + 20 * 19 - 64

    tab = page.get_by_role("link", name="Data and downloads")
    press(page, tab)
    expect(heading(page, "Downloads")).to_be_visible()
    expect(tab).to_be_focused()
    press(page, button(page, "Delete by-keyboard.csv"))
    expect(button(page, "Keep it")).to_be_focused()
    press(page, button(page, "Delete"))
    page.wait_for_url("**/#/jobs")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    expect(page.get_by_role("link", name="by-keyboard.csv")).to_have_count(0)
