"""Whether Spark will find a Java that it can use. The Makefile runs this file before anything is installed."""

import os
import re
import shutil
import subprocess
import sys


def java_problem() -> str | None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(os.path.join(home, "bin", "java") if home else "java")
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    if (version := re.search(r'version "(\d+)', said)) and int(version[1]) >= 17:
        return None
    return (
        f"Spark needs Java 17 or 21 and found none{f' in JAVA_HOME ({home})' if home else ''}. "
        "Install it with `apt-get install openjdk-17-jre-headless` or `brew install openjdk@17`."
    )


if __name__ == "__main__":
    sys.exit(java_problem())
