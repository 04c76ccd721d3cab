"""Entry point for `python -m basehalf_tk`, for the binary, and for our own child processes."""

import os
import sys

if __name__ == "__main__":
    if not getattr(sys, "frozen", False):
        # `python -m` puts the working folder first, where a workspace's yaml.py would be run.
        if not sys.flags.safe_path:
            del sys.path[0]
        sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

    from basehalf_tk.cli.main import main

    sys.exit(main())
