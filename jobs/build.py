"""`senselib build` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/build.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["build", *sys.argv[1:]])
