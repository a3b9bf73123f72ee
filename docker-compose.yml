# A shared service. docs/deployment.md has the steps; the two passwords come from .env.
name: linkcast

x-linkcast: &linkcast
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any other LINKCAST_ setting goes in .env too.
  env_file: [{ path: .env, required: false }]
  environment:
    LINKCAST_DATABASE_URL: postgresql://linkcast:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/linkcast
    LINKCAST_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    LINKCAST_REQUIRE_KEYS: "true"
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  api:
    <<: *linkcast
    command: [linkcast, serve, --host, 0.0.0.0, --port, "8000"]
    # Keys travel in clear over HTTP, so by default only a TLS proxy on this machine can connect.
    ports: ["${PUBLISH_ON:-127.0.0.1:8000}:8000"]

  worker:
    <<: *linkcast
    command: [linkcast, worker]
    # The image's check asks the API.
    healthcheck: { disable: true }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: linkcast
      POSTGRES_DB: linkcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, linkcast]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    volumes: ["redis:/data"]

volumes:
  postgres:
  redis:
