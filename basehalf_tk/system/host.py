"""Which operating system this is. Code that mypy must skip on others tests `sys.platform` itself."""

import sys

IS_WINDOWS = sys.platform == "win32"
IS_MAC = sys.platform == "darwin"
IS_FROZEN = bool(getattr(sys, "frozen", False))
