"""`linkcast example`."""

from pathlib import Path
from shlex import join
from typing import Annotated

import typer

from linkcast_app.cli.terminal import say
from linkcast_schemas.errors import InputError

SYNTHETIC = (
    "The example food web is synthetic: linkcast generated its links and traits. It is not field data."
)


def example_files() -> dict[str, bytes]:
    from linkcast.synthetic.example import example_web

    links, traits = example_web()
    tables = {"links.csv": links, "species.csv": traits, "next_season.csv": example_web(season=1)[0]}
    return {name: table.write_csv().encode() for name, table in tables.items()}


def example(folder: Annotated[Path, typer.Argument(help="Where to put the files.")]) -> None:
    """Write a synthetic food web to try. It has links.csv, species.csv and next_season.csv."""
    files = {folder / name: content for name, content in example_files().items()}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} already exists and would be overwritten. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    links, species, _ = map(str, files)
    say(SYNTHETIC)
    say("Try: " + join(["linkcast", "predict", links, "--traits", species]))
