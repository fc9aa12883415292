"""usage: fit.py REPLAY DIRECTORY

Fits the ranking's weights to the recorded runs in the directory: on all databases for
fitted_weights.h, and without each fold for held_out.tsv.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby, permutations
from pathlib import Path

import folds
import logit
import numpy as np
from logit import Examples, Vector
from scipy import sparse
from scoring import Link, Trial, read_trials

FITTED = Path(__file__).parents[2] / "src/core/rank/fitted_weights.h"
HEADER = """\
// Written by "make fit".  The log odds of each feature in feature_list.h, in the first round and in
// the second: by names and values, by names alone, and by values alone.
// clang-format off
"""

# What each pair of columns in fitted_weights.h learns from, and how much each variant counts.
TEACHERS: list[dict[str, float]] = [
    {"published": 1, "neglected": 0.7, "keyless": 0.3, "orphaned": 0.2, "scrambled": 0.3},
    {"rowless": 1, "neglected_rowless": 1},
    {"scrambled": 2},
]
# Databases count alike, except that those with few keys count as if they had this many more.
ADDED_KEYS = 20


class Fitter:
    """A model is an array with a row for each feature, and the columns of fitted_weights.h."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.features = self.replay("features")
        self.blank = np.zeros((len(self.features), 2 * len(TEACHERS)))

    def replay(self, *arguments: str | Path, model: Vector | None = None) -> list[list[str]]:
        text = "" if model is None else folds.as_text(self.weights_of(model))
        command = [self.program, *arguments]
        output = subprocess.check_output(command, input=text, encoding="utf-8")
        return [line.split("\t") for line in output.splitlines()]

    def weights_of(self, model: Vector) -> folds.Weights:
        rounded = (model.round(2) + 0.0).tolist()
        return {name: row for (name, *_), row in zip(self.features, rounded, strict=True)}

    def examples_of(self, trial: Trial, model: Vector) -> Examples:
        Path(f"{trial.recording}.keys").write_text(spellings(trial.listed), encoding="utf-8")
        rows: list[tuple[list[str], bool, int]] = []
        contests = 0
        lines = self.replay("examples", trial.recording, model=model)
        for _, group in groupby(lines, lambda fields: fields[0]):
            links = [(fields, link_of(fields[1:5])) for fields in group]
            judged = [(f, link in trial.listed) for f, link in links if trial.can_judge(link)]
            if len(judged) == len(links) or any(is_right for _, is_right in judged):
                rows += [(fields, is_right, contests) for fields, is_right in judged]
                contests += 1
        pairs = np.fromstring("".join(fields[6] for fields, *_ in rows), sep=" ")
        ends = np.cumsum([0] + [fields[6].count(" ") // 2 for fields, *_ in rows])
        shape = (len(rows), len(self.features))
        return Examples(
            sparse.csr_matrix((pairs[1::2], pairs[0::2].astype(int), ends), shape=shape),
            np.array([float(fields[5]) for fields, *_ in rows]),
            np.array([float(is_right) for _, is_right, _ in rows]),
            np.array([contest for *_, contest in rows], dtype=np.int64),
            np.full(contests, 1 / (len(trial.listed) + ADDED_KEYS)),
        )

    def sample(self, trials: list[Trial], model: Vector) -> dict[Trial, Examples]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            examples = pool.map(lambda trial: self.examples_of(trial, model), trials)
            return dict(zip(trials, examples, strict=True))

    def fit_round(self, round_: int, samples: dict[Trial, Examples], model: Vector) -> Vector:
        """Gives the model with new weights for that round.  The second starts as the first."""
        bounds = [bound_of(text) if int(r) <= round_ else (0, 0) for _, text, r in self.features]
        fitted = model.copy()
        for pair, teachers in enumerate(TEACHERS):
            column = 2 * pair + round_ - 1
            parts = [
                replace(part, importance=part.importance * teachers[trial.variant])
                for trial, part in samples.items()
                if trial.variant in teachers
            ]
            fitted[:, column] = logit.fit(Examples.join(parts), bounds, model[:, column])
            if round_ == 1:
                fitted[:, column + 1] = fitted[:, column]
        return fitted

    def first_sample(self, trials: list[Trial]) -> dict[Trial, Examples]:
        """A rough model only picks the wrong links that are worth learning from."""
        few = [trial for trial in trials if trial.variant in ("published", "rowless", "scrambled")]
        return self.sample(trials, self.fit_round(1, self.sample(few, self.blank), self.blank))

    def fit(self, samples: dict[Trial, Examples]) -> Vector:
        first = self.fit_round(1, samples, self.blank)
        return self.fit_round(2, self.sample(list(samples), first), first)


def bound_of(text: str) -> tuple[float | None, float | None]:
    kind, _, number = text.rstrip(")").partition("(")
    return (float(number) if kind == "least" else None, float(number) if kind == "most" else None)


def link_of(fields: list[str]) -> Link:
    dep, dep_columns, ref, ref_columns = fields
    return Link.of(dep, dep_columns.split(","), ref, ref_columns.split(","))


def spellings(links: set[Link]) -> str:
    """Each link as replay would print it, in every order of its columns."""
    lines = []
    for link in sorted(links):
        for pairs in permutations(link.pairs):
            deps, refs = (",".join(side) for side in zip(*pairs, strict=True))
            lines.append(f"{link.dep}\t{deps}\t{link.ref}\t{refs}\n")
    return "".join(lines)


def write_fitted(weights: folds.Weights) -> None:
    lines = (
        f"WEIGHTS({name + ',':24}{','.join(f'{w:7.2f}' for w in row)})\n"
        for name, row in weights.items()
    )
    FITTED.write_text(HEADER + "".join(lines))


def main(program: str, directory: str) -> None:
    fitter = Fitter(program)
    trials = read_trials(Path(directory))
    samples = fitter.first_sample(trials)

    def fit_without(names: set[str]) -> folds.Weights:
        print("Fitting without", ", ".join(sorted(names)) or "nothing", file=sys.stderr)
        kept = {trial: part for trial, part in samples.items() if trial.name not in names}
        return fitter.weights_of(fitter.fit(kept))

    write_fitted(fit_without(set()))
    dealt = folds.deal({trial.name for trial in trials})
    folds.write_held_out([(names, fit_without(names)) for names in dealt])


if __name__ == "__main__":
    main(*sys.argv[1:])
