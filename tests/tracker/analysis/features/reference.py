"""Run as a module, it writes the tables of docs/features.md from those of the code."""

from pathlib import Path

from tracker.analysis.features.table import FAMILIES

PAGE = Path(__file__).parents[4] / "docs" / "features.md"
MARK = "<!-- All below is generated: python -m tests.tracker.analysis.features.reference -->\n"


def current_page():
    lines = []
    for family, measures in FAMILIES.items():
        count = sum(len(measure.labels) for measure in measures)
        lines += ["", f"### {family} ({count})", "", "| Name | Summaries | Unit | Needs | Definition |"]
        lines.append("|---|---|---|---|---|")
        lines += [
            f"| `{row.stem}` | {', '.join(row.statistics)} | {row.unit} | {row.needs} | {row.definition} |"
            for row in measures
        ]
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8", newline="\n")
