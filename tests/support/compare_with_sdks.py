"""Compares our requests with those of the providers' official SDKs, both sent to the loopback server.

The SDKs are no dependency of the project. Install them into an environment of their own, then:

    PYTHONPATH=tests .venv/bin/python tests/support/compare_with_sdks.py THAT_ENVIRONMENT/bin/python
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from basehalf_tk.workspace.root import Workspace
from support.machine import run_json, scratch_environment, write_files
from support.providers import Providers, picture, write_draft

SETUP = """
import base64, os
picture = open("a.png", "rb").read()
part = {"type": "image", "mime_type": "image/png", "data": base64.b64encode(picture).decode()}
turn = [{"type": "user_input", "content": [part, {"type": "text", "text": "An owl"}]}]
image = dict(model="gpt-image-2.6-flare", prompt="An owl", n=1, size="auto", quality="auto",
             background="auto", output_format="png")
"""
OPENAI = "import openai; client = openai.OpenAI(max_retries=0)\n"
# Its own default is v1.
GOOGLE = "from google import genai; client = genai.Client(http_options={'api_version': 'v1beta'})\n"
ELEVENLABS = """import elevenlabs
client = elevenlabs.ElevenLabs(base_url=os.environ["ELEVENLABS_BASE_URL"],
    api_key=os.environ["ELEVENLABS_API_KEY"])
"""
VIDEO = """
client.interactions.create(model="gemini-omni-1.2-flash", input=turn, background=True,
    generation_config={"video_config": {"task": "image_to_video"}},
    response_format={"type": "video", "resolution": "720p", "aspect_ratio": "16:9"})
client.interactions.get("job-1")
client.files.download(file="files/file-1")
"""
GOOGLE_IMAGE = """
client.interactions.create(model="gemini-3-pro-image", input=turn,
    response_format={"type": "image", "mime_type": "image/jpeg", "image_size": "1K", "aspect_ratio": "1:1"})
"""
SPEECH = """
client.voices.search(page_size=100, next_page_token=client.voices.search(page_size=100).next_page_token)
list(client.text_to_speech.convert("B" * 20, text="An owl", model_id="eleven_v4",
    output_format="mp3_44100_128", voice_settings=elevenlabs.VoiceSettings(stability=0.5)))
"""
EFFECT = """
list(client.text_to_sound_effects.convert(text="An owl", model_id="eleven_text_to_sound_v2", loop=False,
    prompt_influence=0.3, duration_seconds=2.5, output_format="wav_24000"))
"""
CASES = [
    ("openai", {}, OPENAI + "client.images.generate(**image)"),
    (
        "openai",
        {"path": "edit.png", "inputs": ["a.png"]},
        OPENAI + "client.images.edit(image=[('a.png', picture, 'image/png')], **image)",
    ),
    ("google-image", {"inputs": ["a.png"]}, GOOGLE + GOOGLE_IMAGE),
    ("google-video", {"inputs": ["a.png"], "mode": "frames"}, GOOGLE + VIDEO),
    ("elevenlabs-speech", {"params": {"voice": "Heron"}}, ELEVENLABS + SPEECH),
    ("elevenlabs-effect", {"params": {"duration": 2.5}}, ELEVENLABS + EFFECT),
]


def take_requests(server):
    requests = []
    for seen in server.seen:
        path, _, query = seen.path.partition("?")
        requests.append((seen.method, path, sorted(query.split("&")), seen.body))
    server.seen.clear()
    return requests


def main(python):
    differences = 0
    with tempfile.TemporaryDirectory() as folder, Providers() as server:
        os.environ.clear()
        os.environ.update(scratch_environment(Path(folder)) | server.variables)
        workspace = Workspace(Path(folder, "trip"))
        write_files(workspace.root, {"a.png": picture()})
        for way, values, calls in CASES:
            run_json("generate", write_draft(workspace, way, **values), cwd=workspace.root)
            ours = take_requests(server)
            subprocess.run([python, "-c", SETUP + calls], cwd=workspace.root, check=False)
            theirs = take_requests(server)
            differences += ours != theirs
            print(
                f"{way}: {len(ours)} the same" if ours == theirs else f"{way} DIFFERS\n  {ours}\n  {theirs}"
            )
    return differences


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
