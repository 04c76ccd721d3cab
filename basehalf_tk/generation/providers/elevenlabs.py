"""ElevenLabs: speech and sound effects, as the bytes of one reply."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from basehalf_tk.generation.client import Client, Dialect, field, items
from basehalf_tk.generation.order import Order
from basehalf_tk.generation.providers import Outcome, Reporter
from basehalf_tk.system.errors import Refusal

# WAV at 44.1 kHz needs a dearer plan.
OUTPUT_FORMATS = {"mp3": "mp3_44100_128", "wav": "wav_24000"}
MAX_VOICE_PAGES = 50


class Voice(NamedTuple):
    id: str
    name: str


def _read_error(reply: Any) -> tuple[str, str]:
    detail = field(reply, "detail")
    if isinstance(detail, list):
        faults = [f"{'.'.join(map(str, items(fault, 'loc')))}: {field(fault, 'msg')}" for fault in detail]
        return "", "; ".join(faults)
    if isinstance(detail, str):
        return "", detail
    return f"{field(detail, 'code')} {field(detail, 'status')}", field(detail, "message") or ""


DIALECT = Dialect(
    "xi-api-key", "", _read_error, ("invalid_api_key",), ("quota_exceeded", "insufficient_credits")
)


def generate(client: Client, order: Order, report: Reporter) -> Outcome:
    params = order.params
    body: dict[str, Any] = {"text": order.text, "model_id": order.model.provider_model}
    settled = {}
    if order.model.kind == "speech":
        settled["voice"] = _voice_id(client, str(params["voice"] or ""))
        path = f"/v1/text-to-speech/{settled['voice']}"
        body["voice_settings"] = {"stability": params["stability"]}
    else:
        path = "/v1/sound-generation"
        body |= {"loop": params["loop"], "prompt_influence": params["prompt_influence"]}
        if params["duration"] is not None:
            body["duration_seconds"] = params["duration"]
    report("Generating")
    response = client.create(f"{path}?output_format={OUTPUT_FORMATS[order.format]}", body)
    return Outcome([response.body], response.headers["request-id"] or "", settled)


def voices(client: Client) -> Iterator[Voice]:
    """The account's voices. Somebody is waiting for them, so a failure is not retried."""
    query = {"page_size": "100"}
    for _ in range(MAX_VOICE_PAGES):
        page = client.object_in(client.get(f"/v2/voices?{urlencode(query)}", retries=False))
        for voice in items(page, "voices"):
            if re.fullmatch(r"[\w-]+", voice_id := str(field(voice, "voice_id") or ""), re.ASCII):
                name = str(field(voice, "name") or voice_id)
                yield Voice(voice_id, "".join(filter(str.isprintable, name)))
        if not (page.get("has_more") and page.get("next_page_token")):
            return
        query["next_page_token"] = page["next_page_token"]


def _voice_id(client: Client, wanted: str) -> str:
    """With no voice wanted, the account's first: ElevenLabs has no default that lasts."""
    # An id needs no list, which a key may not be allowed to read.
    if re.fullmatch(r"[A-Za-z0-9]{20}", wanted):
        return wanted
    known = []
    for voice in voices(client):
        # Stock voices have names such as "Alice - Clear, Engaging".
        names = ("", voice.name.casefold(), voice.name.partition(" - ")[0].casefold())
        if wanted == voice.id or wanted.casefold() in names:
            return voice.id
        known.append(voice.name)
    if not known:
        raise Refusal("unknown_voice", "The ElevenLabs account has no voices.", "Add one there, then retry.")
    raise Refusal(
        "unknown_voice", f"There is no voice `{wanted}`.", f"Choose one, such as: {', '.join(known[:8])}."
    )
