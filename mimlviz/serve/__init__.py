"""Serving the notebooks: with Voila as a dashboard, or copied out and opened in JupyterLab."""
