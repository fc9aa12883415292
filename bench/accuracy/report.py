"""Prints the accuracy of the runs in a directory."""

import argparse
import sys
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from scoring import HIGH, MEDIUM, Trial, mean_f1, precision_of_high, read_trials

VARIANTS = ["published", "scrambled", "orphaned", "neglected", "keyless", "rowless"]
BANDS = [0.3, MEDIUM, 0.7, HIGH, 0.95, 1.01]
TARGETS = [
    ("wide-corpus", "published", mean_f1, 0.93),
    ("wide-corpus", "published", precision_of_high, 0.965),
    ("corpus", "published", mean_f1, 0.93),
    ("corpus", "scrambled", mean_f1, 0.75),
    ("corpus", "orphaned", mean_f1, 0.90),
    ("corpus", "keyless", mean_f1, 0.90),
    ("corpus", "rowless", mean_f1, 0.75),
]


def print_row(head: str, cells: list[str]) -> None:
    print(f"{head:20}", *(f"{cell:>9}" for cell in cells))


def print_corpus(corpus: str, trials: list[Trial]) -> None:
    groups = {v: group for v in VARIANTS if (group := [t for t in trials if t.variant == v])}
    print_row(corpus, ["precision", "recall", *groups])
    for trial in groups["published"]:
        f1 = {each.variant: f"{each.f1():.3f}" for each in trials if each.name == trial.name}
        shares = [f"{trial.precision():.3f}", f"{trial.recall():.3f}"]
        print_row(f"  {trial.name}", shares + [f1.get(variant, "-") for variant in groups])
    for title, measure in (("mean F1", mean_f1), ("precision of high", precision_of_high)):
        print_row(f"  {title}", ["", "", *(f"{measure(group):.3f}" for group in groups.values())])
    print()


def print_calibration(title: str, trials: list[Trial]) -> None:
    """If scores are probabilities, each band's mean score is the share of it that is listed."""
    verdicts = [(t.scores[link], link in t.listed) for t in trials for link in t.suggested(0)]
    print_row(title, ["count", "score", "listed"])
    for least, below in pairwise(BANDS):
        if band := [(score, right) for score, right in verdicts if least <= score < below]:
            means = [f"{fmean(column):.3f}" for column in zip(*band, strict=True)]
            print_row(f"  from {least}", [str(len(band)), *means])
    print()


def print_mistakes(trial: Trial) -> None:
    for link in sorted(trial.suggested() - trial.listed):
        print(f"{trial.name}, {trial.variant}: wrong at {trial.scores[link]:.2f}: {link}")
    for link in sorted(trial.wanted - trial.suggested()):
        print(f"{trial.name}, {trial.variant}: missed: {link}")


def meets_targets(trials: list[Trial]) -> bool:
    verdicts = []
    for corpus, variant, measure, least in TARGETS:
        group = [trial for trial in trials if (trial.corpus, trial.variant) == (corpus, variant)]
        value = measure(group) if group else 0
        verdicts.append(value >= least)
        verdict = "ok" if verdicts[-1] else "not ok"
        print(f"{verdict} - {corpus}, {variant}, {measure.__name__}: {value:.3f} >= {least}")
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--mistakes", action="store_true", help="list wrong and missed keys")
    parser.add_argument("--judge", action="store_true", help="fail if a target is missed")
    options = parser.parse_args()
    trials = read_trials(options.directory)
    for trial in trials if options.mistakes else []:
        print_mistakes(trial)
    for corpus in sorted({trial.corpus for trial in trials}):
        print_corpus(corpus, [trial for trial in trials if trial.corpus == corpus])
    for variant in ("published", "rowless"):
        print_calibration(f"scores, {variant}", [t for t in trials if t.variant == variant])
    return 1 if options.judge and not meets_targets(trials) else 0


if __name__ == "__main__":
    sys.exit(main())
