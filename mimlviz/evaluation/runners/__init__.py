"""Where trials run: here, on local workers, or on a Dask cluster."""
