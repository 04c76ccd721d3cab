"""What goes into the binary. Every byte of it is unpacked at every start, so what is unused stays out."""

import re
import sys
import sysconfig
from pathlib import Path, PurePath

from environment import ROOT

# PyInstaller's name inside the binary, source file, and kind.
Entry = tuple[str, str, str]

PACKAGE = ROOT / "basehalf_tk"
PICTURE_PLUGINS = {"Bmp", "Gif", "Ico", "Jpeg", "Mpo", "Png", "Ppm", "Tiff", "WebP"}
UNUSED_MODULES = [
    *("asyncio", "multiprocessing", "unittest", "doctest", "pdb", "pydoc", "xmlrpc", "curses", "readline"),
    *("bz2", "_bz2", "lzma", "_lzma", "_uuid", "tarfile", "ftplib", "tkinter.tix", "tracemalloc"),
    *("setuptools", "pkg_resources", "distutils", "pygments", "numpy", "cryptography", "typing_extensions"),
    *("lxml.objectify", "lxml.isoschematron", "lxml.sax", "lxml.builder", "lxml.html.diff"),
    *("lxml.html._difflib", "lxml.doctestcompare", "lxml.usedoctest", "lxml.html.usedoctest"),
    *("PIL._avif", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL._imagingmorph"),
    *("PIL.ImageCms", "PIL.ImageTk", "PIL.ImageQt", "PIL.ImageShow"),
]
_UNUSED_DATA = re.compile(
    r"_tcl_data/(tzdata|msgs|opt0\.4|http1\.0)/|_tk_data/(images|demos)/|.*(http|tcltest)[^/]*\.tm$"
    r"|.*\.(lib|h|pxi|pxd|pyx|sh|c)$|lxml/"
)
# Every Linux desktop has these, and only its own fit its fonts and their configuration.
_DESKTOP_LIBRARIES = re.compile(
    r"lib(X11|Xau|Xdmcp|Xext|Xrender|Xcursor|Xfixes|xcb|bsd|md|fontconfig|freetype|png16|brotli\w+|uuid|z"
    r"|gcc_s|stdc\+\+)\.so"
)


def own_modules() -> list[str]:
    """All of them: commands, features and the worker's tasks are found by name."""
    paths = (file.relative_to(ROOT).with_suffix("") for file in sorted(PACKAGE.rglob("*.py")))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]


def own_data() -> list[tuple[str, str]]:
    files = [file for file in PACKAGE.rglob("*") if file.is_file() and file.suffix not in (".py", ".pyc")]
    skill = (str(ROOT / "skill" / "basehalf"), "basehalf_tk/skill/basehalf")
    return [skill, *((str(file), str(file.parent.relative_to(ROOT))) for file in files)]


def unused_modules() -> list[str]:
    import PIL

    plugins = (file.stem for file in Path(PIL.__path__[0]).glob("*ImagePlugin.py"))
    unused = [name for name in plugins if name.removesuffix("ImagePlugin") not in PICTURE_PLUGINS]
    return UNUSED_MODULES + [f"PIL.{name}" for name in unused]


def wanted(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if _is_wanted(PurePath(entry[0]).as_posix(), entry[2])]


def _is_wanted(name: str, kind: str) -> bool:
    if name.startswith("basehalf_tk/"):
        return True
    if kind == "PYSOURCE":
        # This hook imports `inspect` at every start, to correct source paths that we never ask for.
        return name != "pyi_rth_inspect"
    if kind == "DATA":
        return not _UNUSED_DATA.match(name)
    if name.startswith("libexpat.so"):
        # If it is not for Python, it is for fontconfig.
        return "--with-system-expat" in sysconfig.get_config_var("CONFIG_ARGS")
    return not (sys.platform == "linux" and _DESKTOP_LIBRARIES.match(name))
