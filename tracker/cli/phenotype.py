"""The phenotype command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracker.cli.bar import progress_bar
from tracker.cli.options import Jobs, Scheduler, option

if TYPE_CHECKING:
    from tracker.analysis.phenotype.results import Accuracy, Resemblance, Results

app = typer.Typer()

MOST_RESEMBLANCES = 20


@app.command()
def phenotype(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER", help="One CSV or xlsx table; or recordings, WCON files or folders."
        ),
    ],
    out: Annotated[Path, option("FOLDER", "Where to write. No file is overwritten.", "--out")],
    label: Annotated[str, option("COLUMN", 'What to tell apart, or "". Default: strain.')] = "strain",
    group: Annotated[
        str | None, option("COLUMN", "Test only on unseen values of this. Default: the day, if need be.")
    ] = None,
    control: Annotated[str | None, option("STRAIN", "For effect sizes. Default: N2 or the like.")] = None,
    reference: Annotated[Path | None, option("PATH", "Compare with the strains of an earlier --out.")] = None,
    use: Annotated[list[str] | None, option("COLUMN", "Take this column as a feature.")] = None,
    ignore: Annotated[list[str] | None, option("COLUMN", "Leave this column out.")] = None,
    sheet: Annotated[str | None, option("NAME", "The workbook's sheet.")] = None,
    seed: Annotated[int, option("N", "For folds and starts. Default: 0.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Classify and cluster strains, and write a report."""
    from tracker.analysis.phenotype import api

    with progress_bar() as (show, _):
        results = api.phenotype(
            sources,
            out,
            label,
            group,
            control,
            reference,
            seed,
            jobs,
            scheduler,
            lambda step, share: show(step, share, 1),
            use=use or (),
            ignore=ignore or (),
            sheet=sheet,
        )
    print(*_describe(results), f"The report is {out / 'report.html'}.", sep="\n")


def _describe(results: Results) -> list[str]:
    sizes = {"Rows": results.row_names, "Features": results.features, "Strains": results.strains}
    facts = {name: f"{len(items):,}" for name, items in sizes.items()}
    if tested := results.validation:
        facts["Accuracy"] = f"{_accuracy(tested.recommended)}; guessing gives {tested.chance:.0%}"
        if results.may_be_the_day:
            facts["Accuracy"] += ". This may be the day, not the strain"
        facts["Paper's method"] = _accuracy(tested.published)
    if clusters := results.clusters:
        facts["Clusters"] = f"{clusters.k_gap} by the gap statistic, {clusters.k_jump} by the jump method"
    lines = [f"{name:16}{fact}" for name, fact in facts.items()]
    lines += map(_resemblance, results.resemblances[:MOST_RESEMBLANCES])
    if len(results.resemblances) > MOST_RESEMBLANCES:
        lines.append(f"The report has all {len(results.resemblances):,} comparisons.")
    return lines + [f"Note: {note}" for note in results.notes]


def _accuracy(accuracy: Accuracy) -> str:
    low, high = accuracy.interval
    return f"{accuracy.accuracy:.1%} (95% interval {low:.0%} to {high:.0%})"


def _resemblance(one: Resemblance) -> str:
    best = one.matches[0]
    if one.verdict is None:
        return f"{one.name}: none of these strains; the nearest is {best.strain}."
    likely = [match for match in one.matches[:3] if match is best or match.probability >= 0.05]
    ranking = ", then ".join(f"{match.strain} ({match.probability:.0%})" for match in likely)
    return f"{one.name}: resembles {ranking}."
