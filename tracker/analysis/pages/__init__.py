"""Reports as one HTML file that works offline. `page.write_page` makes one from `parts`."""
