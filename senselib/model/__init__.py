"""The model folder, and what can be asked of it. No Spark."""
