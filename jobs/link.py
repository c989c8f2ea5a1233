"""`senselib link` for spark-submit, with the same arguments: spark-submit [OPTIONS] jobs/link.py --help"""

import sys

from senselib.cli import main

if __name__ == "__main__":
    main(["link", *sys.argv[1:]])
