"""Prints the table of predictors in docs/predictors.md."""

from linkcast.predictors import PREDICTORS
from linkcast.predictors.declaration import EVERY_KIND


def table() -> str:
    rows = ["| family | predictor | definition | methods | kinds |", "|---|---|---|---|---|"]
    for p in PREDICTORS:
        name = f"`{p.name}`" if p.level == "pair" else f"`{p.name}` (each end)"
        kinds = "all" if p.kinds == EVERY_KIND else ", ".join(p.kinds)
        rows.append(f"| {p.family} | {name} | {p.formula} | {', '.join(p.methods)} | {kinds} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(table())
