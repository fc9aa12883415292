"""Judges suggestions against the keys that a database lists."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

HIGH = 0.85
MEDIUM = 0.5
MOST_ORPHANS = 0.1


@dataclass(frozen=True, order=True)
class Link:
    dep: str
    ref: str
    pairs: tuple[tuple[str, str], ...]

    @staticmethod
    def of(dep: str, dep_columns: Sequence[str], ref: str, ref_columns: Sequence[str]) -> "Link":
        return Link(dep, ref, tuple(sorted(zip(dep_columns, ref_columns, strict=True))))

    def __str__(self) -> str:
        deps, refs = zip(*self.pairs, strict=True)
        return f"{self.dep}({','.join(deps)}) -> {self.ref}({','.join(refs)})"


class Trial:
    """One run on one variant of a database, from the file CORPUS.NAME.VARIANT.json."""

    def __init__(self, path: Path) -> None:
        self.corpus, self.name, self.variant = path.stem.split(".")
        self.recording = path.with_suffix(".recording")
        outcome = json.loads(path.read_text())
        self.filled = {tuple(column) for column in outcome["filled"]}
        self.listed: set[Link] = set()
        self.wanted: set[Link] = set()
        self.unlisted: set[Link] = set()
        for dep, dep_columns, ref, ref_columns, rows, orphans in outcome["keys"]:
            link = Link.of(dep, dep_columns, ref, ref_columns)
            (self.unlisted if rows is None else self.listed).add(link)
            if rows is not None and orphans <= MOST_ORPHANS * rows:
                self.wanted.add(link)
        self.scores: dict[Link, float] = {}
        for *sides, score, has_condition, has_coverage in outcome["suggestions"]:
            if not has_condition and has_coverage != self.is_rowless:
                self.scores[Link.of(*sides)] = score

    @property
    def is_rowless(self) -> bool:
        return self.variant.endswith("rowless")

    def can_judge(self, link: Link) -> bool:
        if self.is_rowless and any((link.dep, dep) not in self.filled for dep, _ in link.pairs):
            return False
        return link in self.listed or link not in self.unlisted

    def suggested(self, least: float = MEDIUM) -> set[Link]:
        return {link for link, s in self.scores.items() if s >= least and self.can_judge(link)}

    def precision(self) -> float:
        return share(self.suggested() & self.listed, self.suggested())

    def recall(self) -> float:
        return share(self.suggested() & self.wanted, self.wanted)

    def f1(self) -> float:
        precision, recall = self.precision(), self.recall()
        return 2 * precision * recall / (precision + recall) if precision + recall else 0


def share(part: set[Link], whole: set[Link]) -> float:
    return len(part) / len(whole) if whole else 0


def read_trials(directory: Path) -> list[Trial]:
    trials = [Trial(path) for path in sorted(directory.glob("*.json"))]
    # PROJ's keys are not minimal in its data, so no search of the data could find them.
    return [trial for trial in trials if (trial.name, trial.variant) != ("proj", "keyless")]


def mean_f1(trials: Iterable[Trial]) -> float:
    return fmean(trial.f1() for trial in trials)


def precision_of_high(trials: Iterable[Trial]) -> float:
    verdicts = [link in trial.listed for trial in trials for link in trial.suggested(HIGH)]
    return fmean(verdicts) if verdicts else 0
