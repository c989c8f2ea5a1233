"""`senselib count` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/count.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["count", *sys.argv[1:]])
