FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/linkcast \
    && /opt/linkcast/bin/pip install --no-cache-dir --constraint constraints.txt ".[neural]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home linkcast \
    && install --directory --owner linkcast --mode 700 /data
COPY --from=build /opt/linkcast /opt/linkcast
# Numba keeps its machine code beside the source by default, where this user may not write.
ENV PATH=/opt/linkcast/bin:$PATH LINKCAST_DATA_DIR=/data NUMBA_CACHE_DIR=/home/linkcast/numba
USER 10001
WORKDIR /home/linkcast
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/ready', trust_env=False).raise_for_status()"]
CMD ["linkcast", "serve", "--host", "0.0.0.0", "--port", "8000"]
