# PyInstaller's recipe. Run it with build/binary.py.
import sys
from collections import defaultdict

sys.path.insert(0, SPECPATH)
import contents

analysis = Analysis(
    [str(contents.PACKAGE / "__main__.py")],
    pathex=[str(contents.ROOT)],
    hiddenimports=[*contents.own_modules(), "sqlite3"],
    datas=contents.own_data(),
    excludes=contents.unused_modules(),
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    contents.wanted(analysis.binaries),
    contents.wanted(analysis.datas),
    name="basehalf",
    strip=sys.platform == "linux",
    upx=False,
    # Inflating would be a third of the start-up time. The release archive is compressed instead.
    cdict=defaultdict(bool),
)
