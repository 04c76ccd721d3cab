"""What an agent is doing, judged from the bytes that pass. Nothing is kept but an unfinished sequence."""

import re

QUIET_SECONDS = 1.5
ECHO_SECONDS = 0.25

_SEQUENCE = re.compile(
    rb"\x1b(?:\](?P<command>[^\x07\x1b]*)(?:\x07|\x1b\\)"
    rb"|\[\?(?P<modes>[\d;]{1,40})(?P<switch>[hl])"
    rb"|(?P<unfinished>(?:\][^\x07\x1b]*\x1b?|\[\??[\d;]{0,40})?\Z))"
    rb"|(?P<bell>\x07)"
)
# The desktop notifications of iTerm2, urxvt and kitty. `9;4` is a progress bar, and `p=?` a query.
_NOTIFICATION = re.compile(rb"9;(?!\d+;)|777;notify;|99;(?![^;]*p=\?)")
# What a terminal sends by itself or for the mouse: focus, positions, and answers to queries.
_NOT_TYPED = re.compile(rb"\x1b(?:\[(?:[IO]|[?<>][\d;$]*[a-zA-Z]|[\d;]*[Rnt]|M...)|[\]P_].*?(?:\x07|\x1b\\))")


class Activity:
    def __init__(self, now: float) -> None:
        self.state = "starting"
        # The private modes that the agent has switched: mouse, bracketed paste, the alternate screen.
        self.modes: dict[bytes, bytes] = {}
        self.quiet_at: float | None = now + QUIET_SECONDS
        self._echo_until = 0.0
        self._unfinished = b""

    def output(self, data: bytes, now: float) -> None:
        if self._rings(data):
            self.state, self.quiet_at = "attention", None
        elif self.state != "attention" and (now >= self._echo_until or self.state == "starting"):
            self.state, self.quiet_at = "working", now + QUIET_SECONDS

    def input(self, data: bytes, now: float) -> None:
        self.expect_redraw(now)
        if self.state == "attention" and _NOT_TYPED.sub(b"", data):
            self.seen()

    def expect_redraw(self, now: float) -> None:
        """Echoing a key or fitting a new size is not work."""
        self._echo_until = now + ECHO_SECONDS

    def seen(self) -> None:
        if self.state == "attention":
            self.state = "quiet"

    def tick(self, now: float) -> None:
        if self.quiet_at is not None and now >= self.quiet_at:
            self.state, self.quiet_at = "quiet", None

    def _rings(self, data: bytes) -> bool:
        """A BEL that merely ends a window title is no bell."""
        rang = False
        data, self._unfinished = self._unfinished + data, b""
        for match in _SEQUENCE.finditer(data):
            if match["bell"] or _NOTIFICATION.match(match["command"] or b""):
                rang = True
            elif match["modes"] and len(self.modes) < 100:
                self.modes.update(dict.fromkeys(match["modes"].split(b";"), match["switch"]))
            elif match["unfinished"] is not None:
                self._unfinished = match[0] if len(match[0]) <= 64 else match[0][:63] + match[0][-1:]
        return rang
