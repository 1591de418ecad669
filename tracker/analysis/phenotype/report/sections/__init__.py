"""What each section of report.html shows. `writing.SECTIONS` puts them in order."""
