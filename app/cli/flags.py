"""A flag for every option of the library, so that options are declared once."""

import re
import shlex
from collections.abc import Callable, Container, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import typer

from linkcast.reading import Inputs
from linkcast_app.cli.terminal import messages, plain
from linkcast_schemas.errors import InputError, WithSuggestions
from linkcast_schemas.options import Options
from linkcast_schemas.submission import OPTION_SCHEMAS, REPEATABLE, as_flags

Command = TypeVar("Command", bound=Callable[..., None])
Value = TypeVar("Value")


def _file(description: str) -> Any:
    return typer.Option(help=description, metavar="FILE")


Edges: TypeAlias = Annotated[
    list[Path] | None,
    typer.Argument(metavar="EDGES", help="The network, such as links.csv. Several are pooled."),
]
Layers: TypeAlias = Annotated[list[Path] | None, _file("In place of EDGES: one per time step, oldest first.")]
Traits: TypeAlias = Annotated[list[Path] | None, _file("A table with one row per node. Repeatable.")]
Absences: TypeAlias = Annotated[list[Path] | None, _file("Pairs known not to be links.")]
Requested: TypeAlias = Annotated[list[Path] | None, _file("Rank only these pairs.")]
Effort: TypeAlias = Annotated[list[Path] | None, _file("How hard each node was looked at.")]
Similarities: TypeAlias = Annotated[
    list[Path] | None, _file("A square matrix of likeness or distance. Repeatable.")
]
Trees: TypeAlias = Annotated[list[Path] | None, _file("A Newick or Nexus phylogeny. Repeatable.")]
PairTraits: TypeAlias = Annotated[list[Path] | None, _file("Values for pairs, such as range overlap.")]
Out: TypeAlias = Annotated[list[Path] | None, typer.Option(help="A folder for the results.", metavar="DIR")]
References: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(help="Another network to learn from. Repeatable.", metavar="LINKS[,TRAITS]"),
]


def inputs_from(
    edges: Edges,
    layers: Layers,
    traits: Traits,
    absences: Absences,
    pairs: Requested,
    effort: Effort,
    similarity: Similarities,
    tree: Trees,
    pair_traits: PairTraits,
) -> Inputs:
    if not (edges or layers or traits):
        raise InputError("Name the file that holds the network, or give --layers once for each time step.")
    return Inputs(
        edges or None,
        traits or None,
        only("absences", absences),
        only("pairs", pairs),
        layers,
        only("effort", effort),
        similarity or None,
        tree or None,
        only("pair_traits", pair_traits),
    )


def references_from(references: References) -> list[Inputs]:
    return [_reference(text) for text in references or ()]


def _reference(text: str) -> Inputs:
    """A file's name may hold a comma too."""
    splits = [[text[:k], text[k + 1 :]] for k, character in enumerate(text) if character == ","]
    options = [[Path(name).expanduser() for name in names] for names in ([text], *splits)]
    edges, *traits = next((files for files in options if all(map(Path.is_file, files))), options[-1])
    return Inputs(edges, traits[0] if traits else None)


def with_option_flags(command: Command, names: Container[str] = OPTION_SCHEMAS) -> Command:
    """Show Typer one parameter per option in place of the command's `**flags`."""
    declared = signature(command)
    own = [each for each in declared.parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
    flags = [_flag(name, schema) for name, schema in OPTION_SCHEMAS.items() if name in names]
    vars(command)["__signature__"] = declared.replace(parameters=[*own, *flags])
    return command


def options_from(flags: Mapping[str, Any]) -> Options:
    """Values stay text until here, so that the library checks them as it does for the service."""
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    single = {name for name, value in given.items() if isinstance(value, list) and name not in REPEATABLE}
    return Options.parse(given | {name: only(name, given[name]) for name in single})


def only(name: str, values: list[Value] | None) -> Value | None:
    """Flags are collected as lists because Typer would otherwise let the last of a repeated one win."""
    if values and len(values) > 1:
        raise InputError(f"{_spelling(name)} was given {len(values)} times. Give it once.")
    return values[0] if values else None


def explain_fields(error: WithSuggestions) -> None:
    """Messages name fields as the service takes them, which is not how they are typed here."""
    for way in error.suggestions:
        flags = f"    {shlex.join(as_flags(way.fields))}"
        messages.print(plain(way.label), plain(flags, "bold"), sep="\n", soft_wrap=True)
    if names := [name for name in re.findall(r"\b(\w+)=", str(error)) if name in OPTION_SCHEMAS]:
        hint = f"On the command line, {names[0]}=VALUE is written {_spelling(names[0])} VALUE."
        messages.print(hint, soft_wrap=True)


def _flag(name: str, schema: Mapping[str, Any]) -> Parameter:
    switch = schema.get("type") == "boolean"
    choices = schema.get("items", schema).get("enum", ())
    flag = typer.Option(
        None,
        f"{_spelling(name)}/{_spelling('no_' + name)}" if switch else _spelling(name),
        help=_help(schema),
        metavar=None if switch else "|".join(choices) or _placeholder(schema),
    )
    annotation = bool | None if switch else list[str] | None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=flag, annotation=annotation)


def _help(schema: Mapping[str, Any]) -> str:
    default = schema.get("default", [])
    return str(schema.get("description", "")) + ("" if default == [] else f" Default: {default}.")


def _placeholder(schema: Mapping[str, Any]) -> str:
    return "NUMBER" if schema.get("type") in ("integer", "number") else "TEXT"


def _spelling(name: str) -> str:
    return "--" + name.replace("_", "-")
