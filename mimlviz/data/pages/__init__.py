"""Pages from tables, Markdown, HTML and exports."""
