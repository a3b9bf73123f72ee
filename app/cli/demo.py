"""`linkcast demo`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from linkcast_app.cli.example import SYNTHETIC, example_files
from linkcast_app.cli.remote import connected
from linkcast_app.cli.terminal import progress_bar, say


def demo() -> None:
    """Rank a synthetic food web on a temporary service."""
    from linkcast_app.server import serving_in_background
    from linkcast_app.settings import PREFIX, Settings

    # On a machine that is set up for a shared service, the example must not go to that service's database.
    for name in [name for name in os.environ if name.upper().startswith(PREFIX)]:
        del os.environ[name]
    say(SYNTHETIC, "bold")
    with (
        TemporaryDirectory(prefix="linkcast-demo-") as folder,
        serving_in_background(Settings(data_dir=Path(folder), log_level="warning")) as address,
    ):
        say(f"Posting it to {address}/jobs")
        _post_example(address)
    say("The service has stopped. For your own data: linkcast predict links.csv --traits species.csv")


def _post_example(address: str) -> None:
    from linkcast.reading import File
    from linkcast_app.cli.collecting import show_job
    from linkcast_app.cli.display import show_readback

    with connected(address) as client:
        links, species, _ = (File(*file) for file in example_files().items())
        job = client.submit(links, species)
        show_readback(job.network)
        say()
        with progress_bar() as progress:
            job = client.follow(job.id, progress)
        show_job(client, job)
