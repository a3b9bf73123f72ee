"""Work survives slips, lost replies and other tabs, and is not done twice."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import LINKS, WEB, button, drop, enter, heading, rows, settle, start, unfold

pytestmark = pytest.mark.services


def named(served, name):
    return [job for job in served.http.get("/jobs?limit=1000").json()["items"] if job["name"] == name]


def test_settings_outlast_the_only_file_and_the_first_click_counts(served, visit):
    page = visit(served)
    drop(page, LINKS)
    enter(page, "Name of this job", "Kept")
    unfold(page, "How the network was sampled")
    enter(page, "Share of real links", "0,3")
    unfold(page, "Method and testing")
    enter(page, "Random seed", "7")
    button(page, "Remove pond.csv").click()
    drop(page, ("other.csv", LINKS[1]))
    enter(page, "Rounds of testing", "1")
    settle(page)
    submit = button(page, "Find missing links")
    submit.click()
    expect(page.get_by_role("alert")).to_have_count(2)

    page.get_by_label("Rounds of testing").first.fill("0")
    submit.hover()
    # The correction is made as the button goes down, and its read-back is quicker than a slow finger.
    page.mouse.down()
    page.wait_for_timeout(900)
    page.mouse.up()
    expect(heading(page, "Kept")).to_be_visible()
    [job] = named(served, "Kept")
    assert [job["options"][name] for name in ("seed", "missing_fraction", "folds")] == [7, 0.3, 0]


def test_a_submit_whose_reply_is_lost_makes_one_job(served, visit):
    page = visit(served)
    drop(page, ("once.csv", LINKS[1]))
    expect(page.locator(".facts")).to_be_visible()
    unfold(page, "Method and testing")
    enter(page, "Rounds of testing", "0")
    page.evaluate(
        """() => {
            const real = fetch;
            window.fetch = async (url, options) => {
                const reply = await real(url, options);
                if (!String(url).endsWith("/jobs")) return reply;
                window.fetch = real;
                throw new TypeError("The connection was reset.");
            };
        }"""
    )
    button(page, "Find missing links").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    button(page, "Find missing links").click()
    expect(heading(page, "once.csv")).to_be_visible()
    assert len(named(served, "once.csv")) == 1


def test_a_cancelled_job_gives_its_files_back(served, visit):
    slow, page = served.submit_slow(), visit(served)
    drop(page, LINKS)
    enter(page, "Name of this job", "Again")
    start(page)
    button(page, "Cancel the job").click()
    expect(heading(page, "The job was cancelled")).to_be_visible()
    served.http.delete(f"/jobs/{slow}")
    page.get_by_role("link", name="Change it and send it again").click()
    expect(page.locator(".facts")).to_contain_text("64 links")
    expect(page.get_by_label("Name of this job")).to_have_value("Again")


def test_a_failed_read_back_or_page_of_links_can_be_tried_again(served, job, visit):
    page = visit(served)
    for path in ("**/inspect/files", "**/inspect", "**/links?*"):
        page.route(path, lambda route: route.abort(), times=1)
    drop(page, LINKS)
    for _ in range(2):
        settle(page)
        button(page, "Try again").click()
    expect(page.locator(".facts")).to_contain_text("64 links")
    page.goto(f"/#/jobs/{job['id']}")
    button(page, "Try again").click()
    assert len(rows(page, "Ranked links")) == 20


def test_deleting_a_reference_warns_and_its_learner_can_be_continued(served, visit):
    reference = served.ended(served.submit(WEB, folds=0, name="Teacher"))["id"]
    pupil = served.ended(served.submit({"edges": LINKS}, references=reference, folds=0, name="Pupil"))["id"]
    page = visit(served, f"/#/jobs/{reference}/files")
    button(page, "Delete Teacher").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 job learned from it: “Pupil”")
    button(page, "Delete").click()
    expect(heading(page, "Past jobs")).to_be_visible()
    page.goto(f"/#/jobs/{pupil}/verify")
    button(page, "Start the follow-up job").click()
    expect(heading(page, "Pupil, updated")).to_be_visible()
    expect(page.locator("main")).to_contain_text("learnt from 1 network that you have since deleted")


def test_past_jobs_keep_their_length_and_drop_a_job_that_is_gone(served, visit):
    slow = served.submit_slow()
    waiting = [served.submit({"edges": LINKS}, name=f"Waiting {k}") for k in range(32)]
    try:
        page = visit(served, "/#/jobs")
        button(page, "Show older").click()
        button(page, "Delete Waiting 0").click()
        button(page, "Delete").click()
        expect(page.get_by_role("link", name="Waiting 0")).to_have_count(0)
        expect(page.get_by_role("link", name="Waiting 1", exact=True)).to_be_visible()
        served.http.delete(f"/jobs/{waiting[5]}")
        expect(page.get_by_role("link", name="Waiting 5")).to_have_count(0)
    finally:
        for job_id in (*waiting, slow):
            served.http.delete(f"/jobs/{job_id}")
