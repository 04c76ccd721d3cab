"""What a command has to say, and how it is printed."""

import json
import sys
from typing import Any, TextIO

from basehalf_tk.system.errors import Refusal


class Report:
    """`data` is the JSON object without `ok`, and `text` the same for people.

    A finding is a report with a `failure`: its data is still printed, and the exit code is 1.
    """

    def __init__(self, data: dict[str, Any], text: str, failure: Refusal | None = None) -> None:
        self.data = data
        self.text = text
        self.failure = failure

    def print(self, as_json: bool) -> int:
        failure = self.failure
        if as_json:
            result = {"ok": failure is None, **self.data}
            if failure:
                result["error"] = {
                    "code": failure.code,
                    "message": failure.message,
                    "recovery": failure.recovery,
                }
            say(json.dumps(result, ensure_ascii=False, indent=2))
        else:
            if self.text:
                say(self.text)
            if failure:
                say(f"basehalf: {failure.message}\n{failure.recovery}".rstrip(), sys.stderr)
        return 1 if failure else 0


def say(text: str, stream: TextIO | None = None) -> None:
    """Prints a line as UTF-8, whatever the locale."""
    stream = stream or sys.stdout
    if stream is not None:
        stream.buffer.write(f"{text}\n".encode("utf-8", "backslashreplace"))
        stream.buffer.flush()
