# PyInstaller's recipe. Run it with build/binary.py.
import sys
from collections import defaultdict
from pathlib import Path

sys.path[:0] = [SPECPATH, str(Path(SPECPATH).parent)]
import contents
import identity
import licences
from release import APP, LICENCES, SYSTEM, __version__

analysis = Analysis(
    [str(contents.PACKAGE / "__main__.py")],
    pathex=[str(contents.ROOT)],
    hiddenimports=contents.own_modules(),
    datas=contents.own_data(),
    runtime_hooks=[str(Path(SPECPATH, "hold_program.py"))],
    excludes=contents.unused_modules(),
)
modules = PYZ(analysis.pure)
scripts = contents.wanted(analysis.scripts)
files = contents.wanted(analysis.binaries + analysis.datas)
notices = licences.gather(source for _, source, _ in [*analysis.pure, *scripts, *files])
LICENCES.write_text(notices, encoding="utf-8")
files.append((f"basehalf_tk/{LICENCES.name}", str(LICENCES), "DATA"))

options = {"strip": SYSTEM == "linux"}
if SYSTEM == "windows":
    options = {
        "icon": identity.windows_icon(Path(workpath)),
        "version": identity.windows_version(),
        "manifest": "windows.manifest",
        "hide_console": "hide-early",
    }
EXE(modules, scripts, files, name="basehalf", upx=False, cdict=defaultdict(bool), **options)

if SYSTEM == "macos":
    # A bundle is a folder already, so it need not unpack itself.
    launcher = EXE(modules, scripts, exclude_binaries=True, name=identity.TITLE, console=False, upx=False)
    BUNDLE(
        COLLECT(launcher, files, name=identity.TITLE, upx=False),
        name=APP.name,
        icon=identity.macos_icon(Path(workpath)),
        version=__version__,
        bundle_identifier=identity.BUNDLE_ID,
        info_plist=identity.macos_declarations(),
    )
