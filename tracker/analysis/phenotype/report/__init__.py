"""From the results to report.html, summary.json and CSV tables."""
