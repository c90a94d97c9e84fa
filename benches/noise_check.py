"""Checks the label-noise functions against cleanlab on the public data sets, and fails if they differ.

cleanlab leaves the order of ties undefined. So the exact comparison adds up to 1e-9 to each probability, and
gives both sides cleanlab's confident joint once the two are seen to differ only in how equal remainders round.
"""

import sys

import numpy as np
from cleanlab import count, rank
from cleanlab.filter import find_label_issues
from noise_library import FILTERS, SCORES, Array, confident_joint, find_issues, public_sets, quality_scores


def differ_only_in_ties(raw: Array, ours: Array, theirs: Array) -> bool:
    """Whether, in each row, the two roundings differ by at most 1 and only among equal remainders."""
    remainders = raw / raw.sum(axis=1, keepdims=True) * theirs.sum(axis=1, keepdims=True) % 1
    rows = zip(remainders, ours - theirs, strict=True)
    return all(not d.any() or (d.sum() == 0 and abs(d).max() == 1 and np.ptp(r[d != 0]) < 1e-9) for r, d in rows)


def faults(labels: Array, probs: Array) -> list[str]:
    """The results that are not cleanlab's."""
    probs = np.clip(probs, 0, 1 - 1e-9, dtype=np.float64) + 1e-9 * np.random.default_rng(0).random(probs.shape)
    raw, calibrated = confident_joint(labels, probs)
    joint = count.compute_confident_joint(labels, probs)
    agrees = {
        "counts": np.array_equal(raw, count.compute_confident_joint(labels, probs, calibrate=False)),
        "calibration": differ_only_in_ties(raw, calibrated, joint),
    }
    for score in SCORES:
        theirs = rank.get_label_quality_scores(labels, probs, method=score)
        # cleanlab gives a certain and right prediction the worst entropy score.
        compared = probs[np.arange(len(labels)), labels] < 1 - 1e-6 if score == SCORES[2] else slice(None)
        agrees[score] = np.allclose(quality_scores(labels, probs, score)[compared], theirs[compared], 0, 1e-9)
    for name in FILTERS[:-1]:
        theirs = find_label_issues(labels, probs, filter_by=name, n_jobs=1)
        agrees[name] = all(
            np.array_equal(find_issues(labels, stored, name, joint), theirs)
            for stored in (probs, np.asfortranarray(probs))
        )
    return [name for name, same in agrees.items() if not same]


def main() -> None:
    print("| data set | flagged | by cleanlab | rows that differ | with ties broken |\n|---|---|---|---|---|")
    failed = False
    for name, arrays in public_sets():
        labels, probs = arrays["labels"], arrays["pred_probs"]
        # cleanlab refuses probabilities that rounding has put above 1.
        ours, theirs = find_issues(labels, probs), find_label_issues(labels, np.minimum(probs, 1), n_jobs=1)
        differing, found = (ours != theirs).sum(), faults(labels, probs)
        if differing > 4 + theirs.sum() / 100:
            found.append("too many rows for ties to explain")
        print(f"| {name} | {ours.sum()} | {theirs.sum()} | {differing} | {', '.join(found) or 'identical'} |")
        failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
