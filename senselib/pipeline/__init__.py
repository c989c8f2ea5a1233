"""Spark stages: Parquet in, Parquet out."""
