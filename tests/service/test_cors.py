from tests.service.harness import PAGE_ORIGIN, problem

ASKING = {"Access-Control-Request-Method": "DELETE", "Access-Control-Request-Headers": "authorization,prefer"}


def test_a_listed_page_may_call_and_read_errors(service):
    preflight = service.http.options("/jobs/0", headers=ASKING | {"Origin": PAGE_ORIGIN})
    assert preflight.headers["access-control-allow-headers"] == "authorization,prefer"
    listed = service.http.get("/jobs", headers={"Origin": PAGE_ORIGIN})
    refused = service.http.get("/jobs", headers={"Origin": PAGE_ORIGIN, "Authorization": "Bearer wrong"})
    for reply, status in [(preflight, 200), (listed, 200), (refused, 401)]:
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, PAGE_ORIGIN)
    assert "Location" in listed.headers["access-control-expose-headers"]


def test_no_other_page_may(service):
    origin = {"Origin": f"{PAGE_ORIGIN}.example"}
    replies = (
        service.http.options("/jobs", headers=ASKING | origin),
        service.http.get("/jobs", headers=origin),
    )
    for reply in replies:
        problem(reply, 403)
        assert "access-control-allow-origin" not in reply.headers
