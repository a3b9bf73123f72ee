"""Prometheus metrics. Jobs are counted in the database, so every API process reports the same for them."""

from collections.abc import Iterator
from time import monotonic

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkcast_app.service import Service
from linkcast_app.store.census import take_census


def registry_of(service: Service) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Jobs(service))
    ProcessCollector(registry=registry)
    return registry


class _Jobs(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        census = take_census(self._service.database)
        jobs = GaugeMetricFamily("linkcast_jobs", "Stored jobs.", labels=["status"])
        for status, count in census.jobs.items():
            jobs.add_metric([status], count)
        yield jobs
        yield GaugeMetricFamily(
            "linkcast_longest_wait_seconds", "Age of the oldest queued job.", census.longest_wait_seconds
        )
        yield GaugeMetricFamily(
            "linkcast_queue_up", "Whether workers hear of a job at once.", self._service.workers.reachable
        )


class RequestMetrics:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter("linkcast_requests", "Requests.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "linkcast_request_seconds",
            "Time to answer, with any wait asked for.",
            ["route"],
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = monotonic(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            # The route's name, never the path: that holds job ids and whatever a stranger typed.
            route = getattr(scope.get("route"), "name", "none")
            self._requests.labels(route, status).inc()
            self._seconds.labels(route).observe(monotonic() - started)
