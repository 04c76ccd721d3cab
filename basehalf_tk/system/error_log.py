"""Where unexpected errors are written down."""

import time
import traceback
from contextlib import suppress
from pathlib import Path

from basehalf_tk import __version__
from basehalf_tk.system.files import read_regular, write_private
from basehalf_tk.system.folders import data_folder

_KEPT_BYTES = 256 << 10


def log_error(error: BaseException) -> Path:
    log = data_folder() / "errors.log"
    trace = "".join(traceback.format_exception(error))
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} basehalf {__version__}\n{trace}\n"
    earlier = b""
    with suppress(OSError):
        earlier = read_regular(log, 4 * _KEPT_BYTES)[-_KEPT_BYTES:]
    with suppress(OSError):
        write_private(log, earlier + entry.encode("utf-8", "backslashreplace"), durable=False)
    return log
