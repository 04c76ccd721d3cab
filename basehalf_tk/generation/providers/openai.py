"""OpenAI: images, in the reply to one request."""

import math
import os
import re
from typing import Any

from basehalf_tk.generation.client import Client, Dialect, field, items
from basehalf_tk.generation.order import Order, Picture
from basehalf_tk.generation.providers import Outcome, Reporter

MAX_EDGE, MAX_PIXELS, STEP = 3840, 8_294_400, 16


def _read_error(reply: Any) -> tuple[str, str]:
    error = field(reply, "error")
    return f"{field(error, 'type')} {field(error, 'code')}", field(error, "message") or ""


DIALECT = Dialect(
    "Authorization", "Bearer ", _read_error, ("invalid_api_key",), ("insufficient_quota", "billing_")
)


def generate(client: Client, order: Order, report: Reporter) -> Outcome:
    params = order.params
    fields = {
        "model": order.model.provider_model,
        "prompt": order.text,
        "n": params["count"],
        "size": size_for(str(params["ratio"]), str(params["resolution"])),
        "quality": params["quality"],
        "background": params["background"],
        "output_format": order.format,
    }
    report("Generating")
    if order.pictures:
        response = client.create("/images/edits", *_multipart(fields, order.pictures))
    else:
        response = client.create("/images/generations", fields)
    files = [client.decode(field(image, "b64_json")) for image in items(client.object_in(response), "data")]
    return Outcome(files, response.headers["x-request-id"] or "")


def size_for(ratio: str, resolution: str) -> str:
    """About as many pixels as a square of that resolution, in that shape, within what is accepted."""
    if ratio == "auto" and resolution == "1k":
        return "auto"
    sides = re.fullmatch(r"([1-9]\d*\.?\d*):([1-9]\d*\.?\d*)", ratio)
    shape = float(sides[1]) / float(sides[2]) if sides else 1
    pixels = {"1k": 1024**2, "2k": 2048**2}.get(resolution, MAX_PIXELS)
    height = min(math.sqrt(pixels / shape), MAX_EDGE, MAX_EDGE / shape)
    return "x".join(str(round(edge) // STEP * STEP) for edge in (height * shape, height))


def _multipart(fields: dict[str, Any], pictures: list[Picture]) -> tuple[bytes, str]:
    boundary = os.urandom(16).hex()
    parts = [(f'name="{name}"', str(value).encode()) for name, value in fields.items()]
    for number, picture in enumerate(pictures, 1):
        # Not the user's name for it, which the provider has no need of.
        heading = f'name="image[]"; filename="image-{number}.{picture.format}"'
        parts.append((f"{heading}\r\nContent-Type: image/{picture.format}", picture.data))
    pieces = [
        piece
        for heading, data in parts
        for piece in (
            f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode(),
            data,
            b"\r\n",
        )
    ]
    return b"".join([*pieces, f"--{boundary}--\r\n".encode()]), f"multipart/form-data; boundary={boundary}"
