"""Matching vanished text files with new ones by the phrases that they alone share.

A phrase that any third file has is no evidence, which tells a note from its template's other children.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from basehalf_tk.workspace.moves.fingerprints import SAMPLE_SIZE, WEIGHT, phrases_in, weight_of
from basehalf_tk.workspace.moves.snapshot import Record

# To be sure: this much weight in this many phrases, this share of both files, and no close rival.
MIN_WEIGHT, MIN_PHRASES = 48, 3
MIN_SHARE_OF_OLD, MIN_SHARE_OF_NEW = 0.35, 0.3
MIN_LEAD = 2.5
_MIN_SHARE_TO_SUGGEST = 0.25
_MAX_RIVALS = 20


class Likeness(NamedTuple):
    old: str
    new: str
    is_sure: bool


def match_texts(olds: list[Record], news: list[Record], others: Iterable[bytes]) -> Iterator[Likeness]:
    """The best match of each old file that has one. `others` are the samples of every other file."""
    before = {record.path: frozenset(phrases_in(record.sample)) for record in olds if record.sample}
    after = {record.path: frozenset(phrases_in(record.sample)) for record in news if record.sample}
    holders: dict[int, list[str]] = {}
    for path, phrases in after.items():
        for phrase in phrases:
            holders.setdefault(phrase, []).append(path)
    counts = Counter(phrase for phrases in before.values() for phrase in phrases)
    if counts.keys().isdisjoint(holders):
        return
    common = {phrase for phrase, count in counts.items() if count > 1}
    common.update(phrase for phrase, paths in holders.items() if len(paths) > 1)
    undecided = (counts.keys() | holders.keys()) - common
    for sample in others:
        common |= undecided.intersection(phrases_in(sample))

    scores = {old: _scores(phrases - common, holders) for old, phrases in before.items()}
    claims: dict[str, list[int]] = {}
    for rivals in scores.values():
        for new, weight in rivals.items():
            claims.setdefault(new, []).append(weight)
    for old, phrases in before.items():
        if scores[old]:
            new, weight = scores[old].most_common(1)[0]
            ours, theirs = (sample - common for sample in _comparable(phrases, after[new]))
            runner_up = max(sorted([0, *weights])[-2] for weights in (scores[old].values(), claims[new]))
            if (
                weight >= max(MIN_WEIGHT, MIN_LEAD * runner_up)
                and sum(phrase & WEIGHT > 1 for phrase in ours & theirs) >= MIN_PHRASES
                and weight >= MIN_SHARE_OF_OLD * weight_of(ours)
                and weight >= MIN_SHARE_OF_NEW * weight_of(theirs)
            ):
                yield Likeness(old, new, True)
                continue
        # For a suggestion, shared boilerplate counts too, though for less.
        overall = _scores(phrases, holders)
        for new, weight in (overall + scores[old] + scores[old]).most_common(1):
            if weight >= _MIN_SHARE_TO_SUGGEST * weight_of(phrases):
                yield Likeness(old, new, False)


def _scores(phrases: Iterable[int], holders: dict[int, list[str]]) -> Counter[str]:
    scores: Counter[str] = Counter()
    for phrase in phrases:
        for path in holders.get(phrase, [])[:_MAX_RIVALS]:
            scores[path] += phrase & WEIGHT
    return scores


def _comparable(*samples: frozenset[int]) -> list[set[int]]:
    """A full sample says nothing of phrases numbered above its last, so both are cut there."""
    limit = min((max(sample) for sample in samples if len(sample) == SAMPLE_SIZE), default=1 << 32)
    return [{phrase for phrase in sample if phrase <= limit} for sample in samples]
