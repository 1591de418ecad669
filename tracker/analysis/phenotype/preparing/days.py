"""Whether the days of recording give the strains away."""

from tracker.analysis.phenotype.preparing.cohort import Cohort
from tracker.analysis.phenotype.results import NO_STRAIN
from tracker.analysis.tables.table import Table


def on_days(table: Table, cohort: Cohort) -> list[str]:
    if "day" not in table.details:
        return []
    strains, days = cohort.strains.tolist(), table.details["day"][cohort.rows].tolist()
    visits = {(day, strain) for day, strain in zip(days, strains, strict=True) if day and strain != NO_STRAIN}
    if len({strain for _, strain in visits}) < 2 or len({day for day, _ in visits}) < len(visits):
        return []
    return [
        "No two strains were recorded on the same day, so differences between days may pass for differences "
        "between strains. Record the control beside each strain."
    ]
