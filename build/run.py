"""Opens the app from this checkout, making its environment first: python3 build/run.py [FOLDER]"""

import os
import subprocess
import sys

import environment

if __name__ == "__main__":
    argv = [str(environment.ensure()), "-P", "-m", "basehalf_tk", *sys.argv[1:]]
    if os.name == "nt":
        sys.exit(subprocess.call(argv))
    os.execv(argv[0], argv)
