import random

import yaml

from basehalf_tk.system import own_yaml, yamlio

RECORD = {
    "selected": "text",
    "text": 'a "b"\n\u2028 😀 #: \\',
    "paths": ["a", "2024"],
    "ranges": [{"start": {"line": 0, "character": -1.5}, "reversed": False}, {"end": {"line": 2}}],
    "edges": [],
    "at": "now",
}


def test_it_reads_what_we_write():
    assert yamlio.typed(own_yaml.parse(yamlio.dump(RECORD).decode(), yamlio.Plain)) == RECORD


def test_whatever_survives_being_written_again_is_what_pyyaml_reads():
    chance, believed = random.Random(5), 0
    for _ in range(3_000):
        lines = yamlio.dump(RECORD).decode().splitlines(keepends=True)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(lines))
            line, cut = lines[at], chance.randrange(len(lines[at]) + 1)
            spliced = line[:cut] + chance.choice([*'-:"\\ \n#[]é.', "- ", "k:\n", "\\ud83d"]) + line[cut:]
            lines[at] = chance.choice(["", f"  {line}", line[2:], line * 2, spliced, spliced])
        text = "".join(lines)
        if (value := own_yaml.parse(text, yamlio.Plain)) and yamlio.dump(value).decode() == text:
            believed += 1
            assert value == yaml.load(text, yaml.BaseLoader), text
    assert believed > 100
