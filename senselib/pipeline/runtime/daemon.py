"""The process that forks the Python workers of a local session. It imports once what each of them would."""

import gc
import importlib
import sys

if __name__ == "__main__":
    # Spark puts its own archives first. They hold no compiled files, and every task would read their listings again.
    sys.path[:] = [path for path in sys.path if not (path.endswith((".zip", ".jar")) and "pyspark" in path)]
    for module in ("pyspark.worker", "senselib.pipeline.stages"):
        importlib.import_module(module)
    gc.freeze()  # a worker collects garbage after each task
    importlib.import_module("pyspark.daemon").manager()
