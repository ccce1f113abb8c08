"""The report: the comparison and a few pages, as one HTML file."""
