"""`senselib embed` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/embed.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["embed", *sys.argv[1:]])
