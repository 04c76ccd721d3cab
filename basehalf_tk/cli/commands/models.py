"""List the generation providers, whether each is set up, and their models, modes and parameters."""

import argparse
from typing import Any

from basehalf_tk.cli.report import Report
from basehalf_tk.generation.accounts import account_for, provider_states
from basehalf_tk.generation.catalog import Catalog, Model, Param
from basehalf_tk.workspace.drafts import MEDIA_BY_SUFFIX


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voices", action="store_true", help="ask ElevenLabs for your account's voices")


def run(arguments: argparse.Namespace) -> Report:
    if arguments.voices:
        return _voices()
    catalog = Catalog()
    providers, lines = [], []
    for state in provider_states():
        models = [model for model in catalog.models() if model.provider == state.id]
        described = [_describe(model) for model in models]
        providers.append({**state._asdict(), "configured": state.state == "ready", "models": described})
        lines.append(f"{state.id}: {state.detail} {state.remedy}".rstrip())
        for model in models:
            modes = [
                f"{mode} (up to {most} pictures)" if most else mode for mode, most in model.modes.items()
            ]
            lines += [f"  {model.id} ({model.kind})", f"    {'mode':<18}{' or '.join(modes)}"]
            lines += [f"    {param.name:<18}{_line(param)}" for param in model.params.values()]
        lines.append("")
    lines += [*catalog.problems, f"To add a model, list it in {catalog.file}"]
    data = {"providers": providers, "catalog_file": str(catalog.file), "problems": catalog.problems}
    return Report(data, "\n".join(lines))


def _describe(model: Model) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for param in model.params.values():
        params[param.name] = {"type": param.type, "default": param.default}
        if param.type == "choice":
            params[param.name]["choices"] = param.choices
        elif param.type in ("integer", "number"):
            params[param.name] |= {"min": param.least, "max": param.most}
    return {
        "id": model.id,
        "label": model.label,
        "kind": model.kind,
        "extensions": [suffix for suffix, media in MEDIA_BY_SUFFIX.items() if media == model.media],
        "modes": [{"id": mode, "max_images": most} for mode, most in model.modes.items()],
        "max_text": model.max_text,
        "params": params,
    }


def _line(param: Param) -> str:
    return param.allowed + ("" if param.default is None else f"; default {str(param.default).lower()}")


def _voices() -> Report:
    from basehalf_tk.generation.client import Client
    from basehalf_tk.generation.providers import elevenlabs

    voices = list(elevenlabs.voices(Client(account_for("elevenlabs"), elevenlabs.DIALECT)))
    text = "\n".join(f"{voice.id}  {voice.name}" for voice in voices) or "The account has no voices."
    return Report({"voices": [voice._asdict() for voice in voices]}, text)
