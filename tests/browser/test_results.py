"""Reading, following and managing jobs."""

import io
import zipfile

import networkx as nx
import pytest
from playwright.sync_api import expect

from tests.browser.steps import WEB, button, downloaded, drop, heading, pairs, rows, start, unfold
from tests.service.harness import csv_of, serving

pytestmark = pytest.mark.services

TABS = ["Ranked links", "Accuracy", "Sampling plan", "New observations", "Data and downloads"]


def test_the_figures_shown_are_the_jobs_own(served, job, visit):
    page = visit(served, f"/#/jobs/{job['id']}")
    full = served.http.get(f"/jobs/{job['id']}/evaluation").json()["models"]["full"]
    # A fold hides 32 of the 64 links among the 20 * 19 - 32 pairs that it does not know as links.
    chance = 32 / 348
    values = page.locator(".statistic .value")
    expect(values).to_have_count(3)
    shown = [[float(part) for part in text.split(" chance ")] for text in values.all_text_contents()]
    assert shown[0] == pytest.approx([20 * full["precision_at"]["20"], 20 * chance], abs=0.5)
    assert shown[1] == pytest.approx([full["roc_auc"], 0.5], abs=0.0005)
    assert shown[2] == pytest.approx([full["pr_auc"], chance], abs=0.0005)
    expect(page.get_by_role("list", name="Warnings")).to_contain_text("Only 64 links could be tested")
    verdict = page.get_by_role("region", name="Verdict")
    assert len(job["result"]["verdict"]) == 3
    for finding in job["result"]["verdict"]:
        expect(verdict).to_contain_text(finding["question"] + finding["answer"] + finding["detail"])


def test_rounding_never_promises_certainty(served, visit):
    shown = visit(served).evaluate(
        """async () => {
            const { share, percent, signed } = await import("/page/lib/format.js");
            return [[0, 1e-9, 0.00123, 0.456, 0.9981, 1].map((each) => share(each)),
                    [0.001, 0.999].map(percent), [-0.001, -1.5].map((each) => signed(each))];
        }"""
    )
    assert shown == [
        ["0.00", "<0.0001", "0.0012", "0.46", ">0.99", "1.00"],
        ["<1%", ">99%"],
        ["0.00", "\N{MINUS SIGN}1.50"],
    ]


def test_a_search_survives_a_reload_and_a_link_explains_itself(served, job, visit):
    page = visit(served, f"/#/jobs/{job['id']}")
    page.get_by_label("Search by species").fill("emile")
    button(page, "Émile's perch").click()
    links = served.http.get(f"/jobs/{job['id']}/links", params={"node": "Émile's perch"}).json()["items"]
    expect(page.locator("main")).to_contain_text(f"20 of {len(links)} pairs with")
    button(page, "Next").click()
    expect(button(page, "Previous")).to_be_visible()
    page.reload()
    assert [tuple(row[1:3]) for row in rows(page, "Ranked links")] == pairs(links[20:])

    page.get_by_role("button", name="Why?").first.click()
    pair = {end: links[20][end] for end in ("source", "target")}
    why = served.http.get(f"/jobs/{job['id']}/explain", params=pair).json()
    expect(page.locator(".reason .bullets li")).to_have_text(why["evidence"], ignore_case=True)
    expect(page.locator(".reason .bars li")).to_have_count(len(why["contributions"]))

    unfold(page, "Ask about any pair")
    page.get_by_label("Resource").fill("Taxon A")
    page.get_by_label("Consumer").fill("Taxon B")
    button(page, "Explain").click()
    expect(page.get_by_role("alert")).to_contain_text("observed link")


def test_the_bundle_and_the_graph_download(served, job, visit):
    page = visit(served, f"/#/jobs/{job['id']}/files")
    bundle = zipfile.ZipFile(io.BytesIO(downloaded(page, button(page, "Everything (ZIP)").click)))
    assert any(name.endswith("datapackage.json") for name in bundle.namelist())
    assert len(nx.read_graphml(io.BytesIO(downloaded(page, button(page, "Network (GraphML)").click)))) == 20


def test_a_running_job_can_be_cancelled_and_then_deleted(served, visit):
    job_id = served.submit_slow()
    page = visit(served, f"/#/jobs/{job_id}")
    expect(page.get_by_role("progressbar")).not_to_have_attribute("value", "0")
    button(page, "Cancel the job").click()
    expect(heading(page, "The job was cancelled")).to_be_visible()
    page.get_by_role("link", name="Past jobs").click()
    delete = page.get_by_role("row").filter(has=page.locator(f"[href$='{job_id}']")).get_by_role("button")
    delete.click()
    button(page, "Keep it").click()
    assert served.job(job_id)["status"] == "cancelled"
    delete.click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(delete).to_have_count(0)
    page.go_back()
    expect(heading(page, "There is nothing here")).to_be_visible()


def test_progress_outlasts_a_restart_of_the_service(tmp_path, visit):
    with serving(tmp_path) as service:
        page = visit(service, "/#/jobs")
        expect(heading(page, "No jobs yet")).to_be_visible()
        job_id = service.submit_slow()
        page.goto(f"/#/jobs/{job_id}")
        expect(page.get_by_role("progressbar")).to_be_visible()
        service.stop()
        expect(page.locator("main")).to_contain_text("The job is safe")
        service.address_of(service.launch("serve", "--port", str(service.http.base_url.port)))
        service.http.post(f"/jobs/{job_id}/cancel")
        expect(heading(page, "The job was cancelled")).to_be_visible()


def test_names_that_look_like_markup_stay_text(served, visit):
    names = [f"<img src=x onerror=alert({i})> &amp; <b>#{i}?a=%41+</b>" for i in range(12)]
    links = [(one, other) for i, one in enumerate(names) for other in names[i + 1 : i + 4]]
    traits = csv_of(("species", "<b>mass</b>"), *((name, 2**i) for i, name in enumerate(names)))
    page = visit(served)
    drop(page, ("<b>links.csv", csv_of(("resource", "consumer"), *links)), ("traits.csv", traits))
    expect(page.locator(".chip")).to_contain_text("<b>mass</b>")
    start(page)
    expect(page).to_have_title("<b>links.csv · linkcast")
    page.get_by_label("Search by species").fill("alert(3)")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text(f"pairs with {names[3]}")
    page.reload()
    assert all(names[3] in row for row in rows(page, "Ranked links"))
    page.get_by_role("button", name="Why?").first.click()
    expect(page.locator(".reason")).to_contain_text(names[3])
    for tab in TABS:
        page.get_by_role("link", name=tab).click()
        expect(page.get_by_role("link", name=tab)).to_have_attribute("aria-current", "page")
        expect(page.locator("main b, main img")).to_have_count(0)


def test_every_view_fits_a_small_phone_and_names_its_controls(served, job, visit):
    page = visit(served, viewport={"width": 320, "height": 640})

    def check():
        page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == 320, page.url
        # In one step: a control that a new view has just replaced has lost its label.
        unnamed = """[...document.querySelectorAll("input, select")]
            .filter((each) => each.checkVisibility() && !each.ariaLabel && !each.labels.length).length"""
        assert page.evaluate(unnamed) == 0

    drop(page, *WEB.values())
    expect(page.locator(".facts")).to_be_visible()
    check()
    page.get_by_role("link", name="Past jobs").click()
    expect(heading(page, "Past jobs")).to_be_visible()
    check()
    page.goto(f"/#/jobs/{job['id']}")
    for tab in TABS:
        page.get_by_role("link", name=tab).click()
        expect(page.get_by_role("link", name=tab)).to_have_attribute("aria-current", "page")
        check()
