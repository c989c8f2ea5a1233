"""`senselib tag` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/tag.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["tag", *sys.argv[1:]])
