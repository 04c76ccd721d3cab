"""One module per provider.

Each has `DIALECT` and `generate(client, order, report) -> Outcome`. One whose jobs outlive a request also has
`collect(client, remote_id, report) -> Outcome` and `cancel(client, remote_id)`.
"""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, Protocol

from basehalf_tk.system.errors import Refusal


class Outcome(NamedTuple):
    """`settled` holds parameters whose value was only found on the way."""

    files: list[bytes]
    remote_id: str
    settled: Mapping[str, str] = {}


class Reporter(Protocol):
    def __call__(self, stage: str, remote_id: str = "") -> None:
        """Says how far the job is. Once it has been given a `remote_id`, the job can be picked up again."""


class JobEnded(Refusal):
    """The provider says that the job is over, so there is nothing to pick up again."""


def module_for(provider_id: str) -> ModuleType:
    return import_module(f"{__name__}.{provider_id}")
