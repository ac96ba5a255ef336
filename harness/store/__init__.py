"""The run folder: its manifest and its Parquet parts."""
