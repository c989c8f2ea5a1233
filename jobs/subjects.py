"""`senselib subjects` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/subjects.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["subjects", *sys.argv[1:]])
