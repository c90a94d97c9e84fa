"""Chooses the robust estimator's constants again for each family of public sets, on the other families alone."""

import numpy as np
from accuracy import score
from crowd_sets import public_sets
from noise_library import header, row
from tunable import build

SHARES = ["ANCHOR", "ONE_SKILL_SHARE", "FLATTENING", "BASE_REDUNDANCY"]
OTHERS = ["SKILL_ANSWERS", "LEAST_PULL", "PULL_SCALE", "TRUSTED_TASKS", "HALF_LIGHT", "MISFIT_LIMIT", "OVERFIT"]
CONSTANTS = [*SHARES, *OTHERS, "FULL_DOUBT", "REDUNDANCY_SLOPE"]
SETTINGS = 400
# Each constant is drawn from within this factor of its shipped value.
RANGE = 3.0
# What a unit of log-loss costs in accuracy, when a setting is chosen.
LOG_LOSS_WEIGHT = 0.1


def family(name: str) -> str:
    """Sets that share their tasks or their collectors have one family."""
    return "trec" if name.startswith(("trec", "relevance")) else name.split("_")[0]


def main() -> None:
    sets = [crowd for crowd in public_sets() if crowd.group in ("published", "more")]
    (shipped, fit), random = build(CONSTANTS), np.random.default_rng(0)
    settings = [{name: shipped[name] * RANGE ** random.uniform(-1, 1) for name in CONSTANTS} for _ in range(SETTINGS)]
    settings = [setting | {name: min(setting[name], 1) for name in SHARES} for setting in settings]
    scores = np.array([[score(fit(setting, crowd), crowd.truth) for crowd in sets] for setting in settings])
    merits, families = scores @ [1, -LOG_LOSS_WEIGHT], np.array([family(crowd.name) for crowd in sets])
    chosen = [merits[:, families != own].mean(axis=1).argmax() for own in families]
    published = np.array([crowd.group == "published" for crowd in sets])

    def means(table: np.ndarray) -> list[float]:
        return [table[published, 0].mean(), *table.mean(axis=0)]

    header(f"constants ({len(set(families))} families)", "accuracy, 17 sets", "accuracy, 24 sets", "log-loss, 24 sets")
    for name, figures in [
        ("shipped", means(np.array([score(fit(shipped, crowd), crowd.truth) for crowd in sets]))),
        ("cross-validated", means(scores[chosen, np.arange(len(sets))])),
        ("median of the settings", list(np.median([means(table) for table in scores], axis=0))),
    ]:
        row(name, *(f"{figure:.4f}" for figure in figures))


if __name__ == "__main__":
    main()
