"""A shared service behind a real nginx with TLS, set up as docs/deployment.md says."""

import re
import ssl
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.steps import LINKS, button, downloaded_rows, drop, heading, start
from tests.browser.test_key import sign_in
from tests.service.environments import ROOT
from tests.service.harness import PATIENCE, prepared, problem, random_web
from tests.service.servers import Nginx

pytestmark = pytest.mark.services


def test_signing_in_and_running_a_job_over_tls(tmp_path, visit):
    manual = (ROOT / "docs/deployment.md").read_text()
    [directives] = re.findall(r"(?s)```nginx.*?proxy_pass .*?;(.*?)}", manual)
    with ExitStack() as stack:
        service = stack.enter_context(prepared(tmp_path, require_keys=True))
        key = service.new_key("lab")
        service.start()
        proxy = stack.enter_context(Nginx(tmp_path, service.http.base_url, directives))
        trusting = ssl.create_default_context(cafile=proxy.certificate)
        http = stack.enter_context(httpx.Client(base_url=proxy.url, verify=trusting, trust_env=False))
        problem(http.get("/jobs"), 401)
        # Past nginx's own limit of 1 MB.
        large, signed = random_web(500, 100_000), {"Authorization": f"Bearer {key}"}
        read = http.post("/inspect", files=large, headers=signed, timeout=PATIENCE)
        assert read.raise_for_status().json()["nodes"] == 500

        page = visit(SimpleNamespace(http=http), ignore_https_errors=True)
        sign_in(page, "wrong")
        expect(page.get_by_role("alert")).to_contain_text("unknown or was revoked")
        sign_in(page, key)
        expect(page.get_by_text("Key of lab")).to_be_visible()
        drop(page, LINKS)
        assert service.row(start(page, folds=0)).owner == "lab"
        assert len(downloaded_rows(page, "Download CSV")) == 20 * 19 - 64
        button(page, "Forget key").click()
        expect(heading(page, "Enter your key")).to_be_visible()
