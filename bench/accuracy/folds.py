"""Which databases are held out together, and the weights that were fitted without them."""

import sys
from pathlib import Path

HELD_OUT = Path(__file__).with_name("held_out.tsv")
FOLDS = 5

# Each feature's weights, in the order of fitted_weights.h.
Weights = dict[str, list[float]]


def family_of(name: str) -> str:
    """Databases of one origin would give each other away."""
    if name.endswith("_de"):
        return "translated"
    return "adventureworks" if name == "finance_dw" else name


def deal(names: set[str]) -> list[set[str]]:
    families = sorted({family_of(name) for name in names})
    return [{n for n in names if family_of(n) in families[i::FOLDS]} for i in range(FOLDS)]


def as_text(weights: Weights) -> str:
    """What weights_file.h reads."""
    return "".join(f"{name} {' '.join(map(str, row))}\n" for name, row in weights.items())


def write_held_out(models: list[tuple[set[str], Weights]]) -> None:
    lines = ['# Written by "make fit".  Each column was fitted without the databases at its head.']
    lines.append("\t".join(["feature", *(" ".join(sorted(names)) for names, _ in models)]))
    for feature in models[0][1]:
        cells = (" ".join(f"{w:g}" for w in weights[feature]) for _, weights in models)
        lines.append("\t".join([feature, *cells]))
    HELD_OUT.write_text("\n".join(lines) + "\n")


def weights_without(name: str) -> Weights:
    """Empty for a database that no fit has seen, which the fitted weights serve as they are."""
    head, *rows = (line.split("\t") for line in HELD_OUT.read_text().splitlines()[1:])
    for column, names in enumerate(head[1:], 1):
        if name in names.split():
            return {row[0]: [float(w) for w in row[column].split()] for row in rows}
    return {}


if __name__ == "__main__":
    print(as_text(weights_without(sys.argv[1])), end="")
