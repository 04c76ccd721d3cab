"""The models offered out of the box, in the form that the user's `models.yaml` has too."""

from typing import Any

_RATIOS = ["1:1", "16:9", "9:16", "4:3", "3:4", "3:2", "2:3", "5:4", "4:5", "21:9"]

MODELS: list[dict[str, Any]] = [
    {
        "provider": "openai",
        "model": "gpt-image-2.6-flare",
        "label": "GPT Image 2.6 Flare",
        "kind": "image",
        "modes": {"reference": 16},
        "max_text": 32_000,
        "params": {
            "ratio": {"choices": ["auto", *_RATIOS], "default": "auto"},
            "resolution": {"choices": ["1k", "2k", "4k"], "default": "1k"},
            "quality": {"choices": ["auto", "low", "medium", "high", "xhigh", "max"], "default": "auto"},
            "count": {"type": "integer", "min": 1, "max": 10, "default": 1},
            "background": {"choices": ["auto", "opaque", "transparent"], "default": "auto"},
        },
    },
    {"like": "gpt-image-2.6-flare", "model": "gpt-image-2.6-sunburst", "label": "GPT Image 2.6 Sunburst"},
    {"like": "gpt-image-2.6-flare", "model": "gpt-image-2.5-flare", "label": "GPT Image 2.5 Flare"},
    {"like": "gpt-image-2.6-flare", "model": "gpt-image-2.5-sunburst", "label": "GPT Image 2.5 Sunburst"},
    {
        "provider": "google",
        "model": "gemini-nano-banana-2.1",
        "label": "Nano Banana 2.1",
        "kind": "image",
        "modes": {"reference": 14},
        "max_text": 100_000,
        "params": {
            "ratio": {"choices": [*_RATIOS, "auto"], "default": "1:1"},
            "resolution": {"choices": ["1k", "2k", "4k"], "default": "1k"},
        },
    },
    {"like": "gemini-nano-banana-2.1", "model": "gemini-3-pro-image", "label": "Gemini 3 Pro Image"},
    {
        "provider": "google",
        "model": "gemini-omni-1.2-flash",
        "label": "Gemini Omni 1.2 Flash",
        "kind": "video",
        "modes": {"reference": 14, "frames": 2},
        "max_text": 100_000,
        "params": {
            "ratio": {"choices": ["16:9", "9:16"], "default": "16:9"},
            "resolution": {"choices": ["360p", "720p", "1080p", "4k"], "default": "720p"},
        },
    },
    {"like": "gemini-omni-1.2-flash", "model": "gemini-omni-1.1-flash", "label": "Gemini Omni 1.1 Flash"},
    {
        "provider": "elevenlabs",
        "model": "eleven-v4",
        "label": "Eleven v4 (speech)",
        "kind": "speech",
        "modes": {"reference": 0},
        "max_text": 10_000,
        "params": {
            "voice": {"type": "voice"},
            "stability": {"type": "number", "min": 0, "max": 1, "default": 0.5},
        },
    },
    {"like": "eleven-v4", "model": "eleven-multilingual-v2", "label": "Multilingual v2 (speech)"},
    {
        "provider": "elevenlabs",
        "model": "eleven-text-to-sound-v2",
        "label": "Sound Effects v2",
        "kind": "effect",
        "modes": {"reference": 0},
        "max_text": 450,
        "params": {
            "duration": {"type": "number", "min": 0.5, "max": 30},
            "loop": {"type": "flag", "default": False},
            "prompt_influence": {"type": "number", "min": 0, "max": 1, "default": 0.3},
        },
    },
]
