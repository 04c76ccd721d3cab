"""Whole collections of notes that other people wrote, each as texts by path. None is kept in the project."""

import re
import subprocess
import tarfile
import zipfile
from pydoc_data.topics import topics

from support.machine import OUTER_ENVIRONMENT, ROOT, SAMPLES

DOWNLOADS = ROOT / ".build" / "notes"


def vault():
    """An Obsidian vault: half of it blank templates, and most of the rest stubs and bare headers."""
    return _files_in(SAMPLES / "vault", "*.md")


def wiki():
    """TiddlyWiki's own wiki. Its header, which ends at a blank line, is put between rules."""
    pages = _from_npm("tiddlywiki", "5.4.1", "editions/tw5.com/tiddlers/", ".tid")
    parts = {path.removesuffix(".tid"): text.partition("\n\n") for path, text in pages.items()}
    return {f"{path}.md": f"---\n{header.strip()}\n---\n{body}" for path, (header, _, body) in parts.items()}


def notebook():
    """The notebook that Debian's Zim comes with."""
    folder = DOWNLOADS / "zim"
    if not (folder / "usr").exists():
        _download(folder, "apt-get", "download", "zim")
        _download(folder, "dpkg-deb", "--extract", next(folder.glob("*.deb")), ".")
    return _files_in(folder / "usr/share/zim/manual", "*.txt")


def project_docs():
    """npm's Markdown pages, which have many sections in common."""
    return _from_npm("npm", "10.9.2", "docs/content/", ".md")


def long_texts():
    """The topics of Python's reference, and the chapters of Moby-Dick with one paragraph to a line."""
    chapters = enumerate(paragraphs("moby-dick.epub"))
    return {f"python/{name}.md": text for name, text in topics.items()} | {
        f"novel/part {number}.md": "\n\n".join(page) for number, page in chapters if page
    }


def paragraphs(book):
    """Those of each page of a sample book."""
    with zipfile.ZipFile(SAMPLES / "epub" / book) as archive:
        pages = [archive.read(name).decode() for name in sorted(archive.namelist()) if name.endswith("html")]
    for page in pages:
        found = (
            " ".join(re.sub("<.*?>", "", text, flags=re.S).split())
            for text in re.findall("(?s)<p[ >](.*?)</p>", page)
        )
        yield [text for text in found if text]


def _files_in(folder, pattern):
    return {
        file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in sorted(folder.rglob(pattern))
    }


def _from_npm(package, version, folder, ending):
    file, prefix = DOWNLOADS / f"{package}-{version}.tgz", f"package/{folder}"
    if not file.exists():
        _download(DOWNLOADS, "npm", "pack", "--ignore-scripts", f"{package}@{version}")
    with tarfile.open(file) as archive:
        return {
            member.name.removeprefix(prefix): archive.extractfile(member).read().decode()
            for member in archive
            if member.isfile() and member.name.startswith(prefix) and member.name.endswith(ending)
        }


def _download(folder, *argv):
    folder.mkdir(parents=True, exist_ok=True)
    result = subprocess.run(argv, cwd=folder, env=OUTER_ENVIRONMENT, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{argv[0]} could not fetch the notes: {result.stderr.strip()[-300:]}")
