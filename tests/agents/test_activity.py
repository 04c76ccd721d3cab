import pytest

from basehalf_tk.agents.activity import QUIET_SECONDS, Activity


@pytest.mark.parametrize(
    ("output", "rings"),
    [
        (b"done\x07", True),
        (b"\x1b]0;a title\x07text", False),
        (b"\x1b]0;a title\x1b\\\x07", True),
        (b"\x1b]52;c;" + b"A" * 200 + b"\x07", False),
        (b"\x1b]8;;" + b"A" * 200 + b"\x1b\\link\x07", True),
        (b"\x1b]9;It needs you\x07", True),
        (b"\x1b]9;4;1;50\x07", False),
        (b"\x1b]777;notify;Agent;Done\x1b\\", True),
        (b"\x1b]99;i=1:p=?;\x1b\\", False),
    ],
)
def test_a_bell_is_told_from_a_title_wherever_the_output_is_cut(output, rings):
    for size in (1, 2, 3, 7, 100, 1000):
        activity = Activity(0)
        for start in range(0, len(output), size):
            activity.output(output[start : start + size], 1)
        assert (activity.state == "attention") == rings, size


def test_modes_are_followed_across_chunks():
    activity = Activity(0)
    for byte in b"\x1b[?1049h\x1b[?1000;1006h\x1b[31m\x1b[?1000l":
        activity.output(bytes([byte]), 1)
    assert activity.modes == {b"1049": b"h", b"1000": b"l", b"1006": b"h"}


def test_echo_is_not_work_and_attention_lasts_until_a_key_is_typed():
    activity = Activity(0)
    activity.tick(QUIET_SECONDS)
    activity.input(b"a", 10)
    activity.output(b"a", 10.01)
    assert activity.state == "quiet"
    activity.output(b"thinking", 11)
    assert activity.state == "working"
    activity.output(b"\x07", 12)
    activity.output(b"blinking", 13)
    activity.input(b"\x1b[I\x1b[12;1R\x1b]11;rgb:0/0/0\x07\x1b[<35;1;1M", 14)
    activity.tick(100)
    assert activity.state == "attention"
    activity.input(b"\x1b[B", 101)
    assert activity.state == "quiet"
