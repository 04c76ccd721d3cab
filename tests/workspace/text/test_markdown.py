import random

import pytest

from basehalf_tk.workspace.text import formatting
from basehalf_tk.workspace.text.buffer import Buffer
from basehalf_tk.workspace.text.content import Content, point_after
from basehalf_tk.workspace.text.markdown import Blocks, count_words, link_at, read_line
from support.texts import random_range


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a **b** *c* ~~d~~ ==e== `*f*`", "bold:b italic:c struck:d marked:e code:*f*"),
        ("***a*** **b *c* d**", "bold:a italic:**a** italic:c bold:b *c* d"),
        ("*a **b** c*", "bold:b italic:a **b** c"),
        (r"snake_case_name 2 * 3 * 4 \*no\* $5 and $6 a == b", ""),
        (
            "[a *b*](c_d_e.md) [[f|g]] see https://h.example/i_j_.",
            "link:a *b* italic:b link:g link:https://h.example/i_j",
        ),
        ("- [x] done #now", "task:- [x] done:done #now tag:#now"),
        ("> 1. item", "number:1."),
    ],
)
def test_inline_styles(text, expected):
    spans = [span for span in read_line(text, "").spans if span.style != "mark"]
    assert " ".join(f"{style}:{text[start:end]}" for start, end, style in spans) == expected


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("see [d](e(1).pdf#page=7)", ("e(1).pdf#page=7", False)),
        ("see [[f#g|h]]", ("f#g", True)),
        ("see [it][Ref]", ("r.md", False)),
        ("see https://a.example/b.", ("https://a.example/b", False)),
        ("see `[i](j)`", None),
    ],
)
def test_the_link_at_a_point(text, link):
    assert link_at([text, "[ref]: r.md"], (0, 6)) == link


NOTE = [
    "---",
    "# no",
    "---",
    "# One *a*",
    "````",
    "```",
    "# no",
    "````",
    "Two",
    "---",
    "",
    "---",
    "a | b",
    "--|--",
    "c | d",
]


def test_blocks_and_headings():
    blocks = Blocks(NOTE)
    assert ",".join(read_line(line, blocks.role(number)).block for number, line in enumerate(NOTE)) == (
        "header-fence,header,header-fence,h1,fence,code,code,fence,h2,underline,,rule,table-head,table-rule,table"
    )
    assert list(blocks.headings()) == [(3, 1, "One a"), (8, 2, "Two")]


def test_remembered_roles_agree_with_fresh_ones_after_any_edit():
    for seed in range(200):
        chance = random.Random(seed)
        buffer = Buffer(Content.of("\n".join(NOTE)))
        blocks = Blocks(buffer.lines)
        buffer.edited.connect(lambda edit, blocks=blocks: blocks.forget_from(edit.start[0]))
        for _ in range(8):
            for _ in range(chance.randint(1, 2)):
                buffer.replace(
                    *random_range(chance, buffer.lines), chance.choice(["", "\n```\n", "\n---\n", "x"])
                )
            numbers = range(len(buffer.lines))
            assert list(map(blocks.role, numbers)) == list(map(Blocks(buffer.lines).role, numbers)), seed


def test_any_line_gives_spans_inside_itself():
    chance = random.Random(1)
    pieces = [*"*_`[]()!<>|#$\\ a-", "**", "[[", "]]", "~~", "==", "http://", "1. "]
    lines = ["".join(chance.choices(pieces, k=20)) for _ in range(3000)] + [piece * 5000 for piece in pieces]
    for text in lines:
        assert all(0 <= start <= end <= len(text) for start, end, _ in read_line(text, "").spans), text


def test_word_count():
    assert count_words("# It's a **well-known** fact\n- 日本語 ok") == 8


def tab(buffer, start, end):
    return formatting.indent(buffer, start, end, "  ")


def back_tab(buffer, start, end):
    return formatting.indent(buffer, start, end, "  ", outwards=True)


def enter(buffer, start, end):
    return (formatting.continue_list(buffer, start, end),) * 2


def bold(buffer, start, end):
    return formatting.toggle_mark(buffer, start, end, "**")


def italic(buffer, start, end):
    return formatting.toggle_mark(buffer, start, end, "*")


def cell(buffer, start, end):
    return formatting.next_cell(buffer, Blocks(buffer.lines), start)


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        ("| a | b |‹›", cell, "| a   | b   |\n| --- | --- |\n| ‹›    |     |"),
        ("- a‹›", enter, "- a\n- ‹›"),
        ("> * [x] a‹›b", enter, "> * [x] a\n> * [ ] ‹›b"),
        ("1. a‹›\n   x\n2. b\n3. c\n\n7. d", enter, "1. a\n2. ‹›\n   x\n3. b\n4. c\n\n7. d"),
        ("- a\n- ‹›", enter, "- a\n‹›"),
        ("- a\n  - ‹›", enter, "- a\n- ‹›"),
        ("‹›- a", enter, "\n‹›- a"),
        ("  a‹›", enter, "  a\n  ‹›"),
        ("1. a\n2. b‹›", tab, "1. a\n   1. b‹›"),
        ("1. a\n   1. b‹›", back_tab, "1. a\n2. b‹›"),
        ("‹a\n\nb\n›c", tab, "‹  a\n\n  b\n›c"),
        ("\ta‹›", back_tab, "a‹›"),
        ("a ‹b ›c", bold, "a **‹b›** c"),
        ("a **‹b›** c", bold, "a ‹b› c"),
        ("‹**b**›", bold, "‹b›"),
        ("**‹b›**", italic, "***‹b›***"),
        ("wo‹›rd", bold, "**wo‹›rd**"),
        ("a ‹›", bold, "a **‹›**"),
        ("**two words‹›**", bold, "**two words**‹›"),
        ("‹- a\n- b›", italic, "- *‹a*\n- *b›*"),
        ("|a‹›|文字字|\n|:-|-:|", cell, "| a   | ‹文字字› |\n| :-- | -----: |"),
        ("|a|b‹›|\n|-|-|", cell, "| a   | b   |\n| --- | --- |\n| ‹›    |     |"),
    ],
)
def test_keys(before, key, after):
    def parse(marked):
        text = marked.replace("‹", "").replace("›", "")
        return text, tuple(
            point_after((0, 0), text[:at]) for at in (marked.index("‹"), marked.index("›") - 1)
        )

    text, selection = parse(before)
    buffer = Buffer(Content.of(text))
    selection = key(buffer, *selection)
    assert (buffer.text, selection) == parse(after)
    buffer.undo()
    assert buffer.text == text
