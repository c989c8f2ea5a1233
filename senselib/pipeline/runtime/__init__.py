"""Spark itself: sessions, versions, tasks, progress and failures."""
