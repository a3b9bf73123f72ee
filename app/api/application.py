"""Puts the routes together."""

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from app.api import about, jobs, links, reports
from app.api.body_limit import BodyLimit
from app.api.problems import answer_errors_as_problems
from app.service import Service


def create_application(service: Service) -> FastAPI:
    application: FastAPI = FastAPIOffline(
        title="linkcast",
        summary="Finds the missing links in a network, and says how far to trust them.",
        version=about.VERSION,
        redoc_url=None,
        # Swagger UI would otherwise send the address of our document to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: service.running(),
    )
    application.state.service = service
    application.add_middleware(BodyLimit, megabytes=service.settings.max_body_mb)
    answer_errors_as_problems(application)
    for resource in (jobs, links, reports, about):
        application.include_router(resource.router)
    return application
