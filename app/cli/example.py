"""`linkcast example`."""

from pathlib import Path
from shlex import join
from typing import Annotated

import typer

from app.cli.terminal import say
from linkcast.errors import InputError

SYNTHETIC = (
    "The example food web is synthetic: linkcast generated its links and traits. It is not field data."
)


def example_files() -> dict[str, bytes]:
    from linkcast.synthetic.example import example_web

    links, traits = example_web()
    return {"links.csv": links.write_csv().encode(), "species.csv": traits.write_csv().encode()}


def example(folder: Annotated[Path, typer.Argument(help="Where to put the two files.")]) -> None:
    """Write a synthetic food web to try, as links.csv and species.csv."""
    files = {folder / name: content for name, content in example_files().items()}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} already exists and would be overwritten. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    links, species = map(str, files)
    say(SYNTHETIC)
    say("Try: " + join(["linkcast", "predict", links, "--traits", species]))
