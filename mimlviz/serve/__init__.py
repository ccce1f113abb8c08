"""Serving the notebooks: with Voila as a dashboard, or copied out and opened in JupyterLab."""

import sys

# Jupyter imports jsonschema, which would build this package's parser of IRIs: half of the server's start-up,
# for a format that no schema of ours checks. jsonschema does without it where it cannot be imported.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
