"""The headline figures, for programs. Every key is always there, with null where there is no answer."""

import math
from importlib.metadata import version
from typing import Any

import numpy as np

from tracker.analysis.phenotype.report import findings
from tracker.analysis.phenotype.report.words import row_counts
from tracker.analysis.phenotype.results import Accuracy, Results

FORMAT = 1


def summary_of(results: Results) -> Any:
    validation, clusters = results.validation, results.clusters
    selection, effects = results.selection, results.effects
    return _strict(
        {
            "format": FORMAT,
            "wormtrack": version("wormtrack"),
            "source": results.source,
            "seed": results.seed,
            "rows": len(results.row_names),
            "animals": len(np.unique(results.animal_of_row)),
            "features": len(results.features),
            "label": results.label if results.strains else None,
            "strains": dict(zip(results.strains, row_counts(results), strict=True)),
            **_accuracy("accuracy", validation.recommended if validation else None),
            **_accuracy("accuracy_published", validation.published if validation else None),
            "chance": validation and validation.chance,
            "classifier": validation and validation.classifier,
            "folds": validation and validation.folds,
            "kept_together": validation and validation.kept_together,
            "may_be_the_day": results.may_be_the_day,
            "clusters_gap": clusters and clusters.k_gap,
            "clusters_gap_published": clusters and clusters.k_gap_published,
            "clusters_jump": clusters and clusters.k_jump,
            "clusters_jump_published": clusters and clusters.k_jump_published,
            "clusters_jump_runner_up": clusters and clusters.k_jump_runner_up,
            "selected_features": selection
            and [results.features[feature] for feature in selection.ranking[: selection.kept]],
            "control": effects and effects.control,
            "differences": effects
            and {
                results.strains[strain]: len(findings.differences(effects, strain))
                for strain in findings.compared_strains(effects)
            },
            "compared_with": results.compared_with,
            "resemblances": [
                {"name": row.name, "strain": row.strain, "resembles": row.verdict}
                for row in results.resemblances
            ],
            "left_out": results.left_out,
            "notes": results.notes,
        }
    )


def _accuracy(key: str, score: Accuracy | None) -> dict[str, object]:
    return {
        key: score and score.accuracy,
        f"{key}_interval": score and score.interval,
        f"{key}_balanced": score and score.balanced,
    }


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
