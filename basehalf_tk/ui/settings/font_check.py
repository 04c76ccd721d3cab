"""What `basehalf doctor` finds out about Tk's fonts, in a window that is never shown."""

from basehalf_tk.agents.checks import Check
from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.window.root import Root


def check_fonts() -> Check:
    try:
        root = Root()
    except Refusal as refusal:
        return Check("fonts", "note", f"Not checked. {refusal.message}", refusal.recovery)
    try:
        root.withdraw()
        sans, mono = root.theme.fonts.choose_families()
        # Tk says how it was built only from 8.6.10 on.
        is_bitmap = (
            root.tk.eval("expr {![catch {tk::pkgconfig get fontsystem} kind] && $kind eq {x11}}") == "1"
        )
        version = root.tk.call("info", "patchlevel")
    finally:
        root.destroy()
    if is_bitmap:
        remedy = "Use the binary, or your system's own Python and Tk (on Debian or Ubuntu, python3-tk)."
        return Check(
            "fonts", "problem", f"Tk {version} was built without Xft, so its text is jagged.", remedy
        )
    return Check("fonts", "ok", f"{sans} and {mono}, with Tk {version}.")
