"""BaseHalf Tk. The public interface is the `basehalf` command and the files it writes.

Everything importable from this package is internal, except `__version__`.
"""

__version__ = "0.1.0"
