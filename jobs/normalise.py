"""`senselib normalise` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/normalise.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["normalise", *sys.argv[1:]])
