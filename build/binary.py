"""Builds the one-file program in dist/, for the system that this runs on."""

import sys

import environment

if __name__ == "__main__":
    environment.install_debian_packages(["binutils"])
    python = environment.ensure("binary")
    environment.run(
        *(python, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"),
        *("--workpath", ".build", "--distpath", "dist", "build/basehalf.spec"),
    )
    print("Built dist/basehalf", file=sys.stderr)
