"""Fits a conditional logit: in each contest, one of its links is right, or none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

Vector = NDArray[np.float64]
Bounds = list[tuple[float | None, float | None]]

# Pulls weights towards 0.  A database's keys together count as about 1.
RIDGE = 0.003


@dataclass
class Examples:
    """The first four have a row for each link."""

    features: sparse.csr_matrix
    offsets: Vector
    is_right: Vector
    contest: NDArray[np.int64]
    importance: Vector  # of each contest

    @staticmethod
    def join(parts: list["Examples"]) -> "Examples":
        starts = np.cumsum([0] + [len(part.importance) for part in parts[:-1]])
        return Examples(
            sparse.vstack([part.features for part in parts], format="csr"),
            np.concatenate([part.offsets for part in parts]),
            np.concatenate([part.is_right for part in parts]),
            np.concatenate([p.contest + start for p, start in zip(parts, starts, strict=True)]),
            np.concatenate([part.importance for part in parts]),
        )


def fit(examples: Examples, bounds: Bounds, start: Vector) -> Vector:
    contest, importance = examples.contest, examples.importance
    # The search is much shorter if all features have about one scale.
    scale = 1 / np.sqrt(1 + examples.features.power(2).T @ (importance[contest] * 0.01))
    features = (examples.features @ sparse.diags(scale)).tocsr()
    transposed = features.T.tocsr()

    def sums(values: Vector) -> Vector:
        return np.bincount(contest, values, len(importance)).astype(np.float64)

    has_none = sums(examples.is_right) == 0

    def loss(scaled: Vector) -> tuple[float, Vector]:
        odds = np.exp(np.clip(features @ scaled + examples.offsets, -200, 200))
        everything = 1 + sums(odds)
        right = sums(odds * examples.is_right) + has_none
        slopes = odds * (importance / everything)[contest]
        slopes -= odds * examples.is_right * (importance / right)[contest]
        weights = scaled * scale
        return (
            float(importance @ np.log(everything / right) + RIDGE / 2 * weights @ weights),
            transposed @ slopes + RIDGE * weights * scale,
        )

    limits = [
        tuple(None if limit is None else limit / factor for limit in pair)
        for pair, factor in zip(bounds, scale, strict=True)
    ]
    options = {"maxiter": 1000, "maxcor": 30, "ftol": 1e-9}
    result = optimize.minimize(
        loss, start / scale, jac=True, method="L-BFGS-B", bounds=limits, options=options
    )
    fitted: Vector = result.x * scale
    return fitted
