"""Puts the routes together."""

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from linkcast_app.api import (
    about,
    batches,
    documents,
    events,
    example,
    inspect,
    jobs,
    links,
    nodes,
    plans,
    probes,
    reports,
    verification,
    webhooks,
)
from linkcast_app.api.access import DOCS_FILES, Access
from linkcast_app.api.body_limit import BodyLimit
from linkcast_app.api.cors import Cors
from linkcast_app.api.errors import answer_errors_as_problems
from linkcast_app.api.metrics import RequestMetrics, registry_of
from linkcast_app.api.problems import ForeignRequest, TooManyRequests, Unauthorized, Unavailable, documented
from linkcast_app.page.routes import serve_page
from linkcast_app.service import Service

# This only describes keys in OpenAPI. `Access` checks them.
KEY = HTTPBearer(scheme_name="key", description="Not needed on your own machine.", auto_error=False)
RESOURCES = (
    *(jobs, events, nodes, example, inspect),
    *(links, reports, documents, plans, verification, batches, webhooks, about),
)


def create_application(service: Service) -> FastAPI:
    application: FastAPI = FastAPIOffline(
        title="linkcast",
        summary="Finds the missing links in a network, and says how far to trust them.",
        version=probes.VERSION,
        redoc_url=None,
        static_url=DOCS_FILES,
        # Swagger UI would otherwise send the address of our document to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: service.running(),
    )
    application.state.service = service
    application.state.metrics = registry_of(service)
    # A request meets these from last to first.
    application.add_middleware(BodyLimit, megabytes=service.settings.max_body_mb)
    application.add_middleware(Access, service=service)
    if service.settings.cors_origins:
        application.add_middleware(Cors, origins=service.settings.cors_origins)
    application.add_middleware(RequestMetrics, registry=application.state.metrics)
    answer_errors_as_problems(application)
    refusals = documented(Unauthorized, ForeignRequest, TooManyRequests, Unavailable)
    for resource in RESOURCES:
        application.include_router(resource.router, dependencies=[Depends(KEY)], responses=refusals)
    application.include_router(probes.router)
    serve_page(application)
    return application
