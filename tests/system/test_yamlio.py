import random

import pytest
import yaml

from basehalf_tk.system import yamlio

AWKWARD = "\"'\\#:-{}[]&*!|>%@` \t\n\r\0\x1b\x7f\x85\xa0\u2028\u2029\ufeff\uffffé文😀"


def test_any_text_comes_back_through_our_reader_and_pyyaml():
    chance = random.Random(1)
    texts = [
        "---",
        "...",
        "null",
        "no",
        "2024",
        "",
        *("".join(chance.choices(AWKWARD, k=12)) for _ in range(300)),
    ]
    value = {"texts": texts, "nested": [{"a": 1, "b": [True, None, 120.5]}], "empty": []}
    assert yaml.safe_load(yamlio.dump(value)) == value
    assert yamlio.typed(yamlio.load(yamlio.dump(value))) == value


def test_a_name_that_is_not_utf8_comes_back():
    assert yamlio.load(yamlio.dump({"path": "caf\udce9.md"})) == {"path": "caf\udce9.md"}


def test_bare_scalars_stay_text_and_are_written_back_bare():
    loaded = yamlio.load("names: [2024, no]\nsize: 3\nday: 2026-01-02\n")
    assert loaded["names"] == ["2024", "no"]
    assert yaml.safe_load(yamlio.dump(loaded)) == yaml.safe_load(
        "names: [2024, no]\nsize: 3\nday: 2026-01-02\n"
    )


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (BOMB, "aliases"),
        ("[" * 100_000, "nest"),
        ("a: [", "line"),
        (b"\xff", "UTF-8"),
        ("a: *b", "names nothing"),
    ],
    ids=["bomb", "deep", "open", "binary", "alias"],
)
def test_what_cannot_be_read_names_the_cause(source, cause):
    with pytest.raises(yamlio.YamlError, match=cause):
        yamlio.load(source)
