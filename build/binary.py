"""Builds dist/basehalf, one file, and its release archive with a checksum. On macOS, also an .app.

`--no-archive` stops after the program.
"""

import sys

import environment

if __name__ == "__main__":
    environment.run(environment.ensure("binary"), "build/release.py", *sys.argv[1:])
