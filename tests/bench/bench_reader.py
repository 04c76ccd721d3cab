"""The reader, on Debian's R manuals and its Japanese reference.

First page: from opening a card to its text being drawn, with a new worker process each time; the 2,415-page
manual takes turns with a paper made of seven pages of R-data.pdf. Memory: the peak of the heaps of window
and worker while scrolling the manual from page 1,700 to 2,000, and then from its start to 2,000. Both end at
one page, as PDFium keeps the list of pages as far as the one that it shows. Covers: the median frame, from
when it is due until it is drawn, of a canvas that pans while 200 PDFs in view get their covers, against the
same canvas once they have them. Agreement: the words (for Japanese, characters) that we and `pdftotext` both
find on the same page, over the count of whichever finds more.
"""

import os
import re
import shutil
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import pypdfium2

from basehalf_tk.workspace.placing import Place
from basehalf_tk.workspace.root import Workspace
from support import bench, machine
from support.agreement import agreement
from support.window import Window

sys.path.append(str(machine.ROOT / "build"))

MANUALS = Path("/usr/share/R/doc/manual")
JAPANESE = Path("/usr/share/debian-reference/debian-reference.ja.pdf")
COVERS = 200


def workspace_in(folder):
    folder.mkdir()
    workspace = Workspace(folder)
    workspace.prepare()
    return workspace


def write_paper(file, pages):
    paper = pypdfium2.PdfDocument.new()
    paper.import_pages(pypdfium2.PdfDocument(MANUALS / "R-data.pdf"), list(pages))
    paper.save(file)


def spin_until(window, condition):
    """With shorter naps than `until`, which would be part of what is timed."""
    while not condition():
        window.pump()
        time.sleep(0.0005)


def first_page_and_memory(folder):
    workspace = workspace_in(folder / "reading")
    # Ignored files are not indexed, which would compete with what is timed.
    machine.write_files(workspace.root, {".gitignore": "*.pdf", "shelf/.keep": ""})
    write_paper(workspace.file("shelf/paper.pdf"), range(7))
    shutil.copyfile(MANUALS / "fullrefman.pdf", workspace.file("shelf/manual.pdf"))
    window = Window(workspace)
    app = window.app

    def open_cold(name):
        app.panes.show_folder("")
        app.worker.close()
        del app.worker
        window.pump()

        def show():
            view = app.panes.open(f"shelf/{name}").view
            spin_until(window, lambda: view.reader and view.reader.panel.sheets)
            window.root.update_idletasks()

        return bench.timed(show)

    rounds = [(open_cold("paper.pdf"), open_cold("manual.pdf")) for _ in range(5)]
    paper, manual = map(statistics.median, zip(*rounds, strict=True))
    bench.report("First page of a 7-page paper, cold worker", paper, " ms", at_most=500)
    bench.report("First page of a 2,415-page manual, cold worker", manual, " ms", at_most=500)
    bench.report("Manual against paper", manual / paper, "×", at_most=2)

    panel = app.panes.main.view.reader.panel

    def peak_memory_up_to(page):
        peak = 0
        while panel.current_section < page:
            panel.scroll_pages(3)
            window.pump()
            spin_until(window, lambda: panel.current_section + 2 in panel.sheets)
            processes = (os.getpid(), *app.worker.process_ids)
            statuses = [Path(f"/proc/{pid}/status").read_text() for pid in processes]
            peak = max(peak, sum(int(re.search(r"RssAnon:\s*(\d+)", status)[1]) for status in statuses))
        return peak / 1024

    def jump_to(page):
        panel.go_to(panel.top._replace(section=page, offset=0))
        spin_until(window, lambda: panel.current_section == page and not panel.is_waiting)

    jump_to(1_700)
    early = peak_memory_up_to(2_000)
    jump_to(0)
    late = peak_memory_up_to(2_000)
    name, detail = "Memory after 2,000 more pages, against 300", f"{late:.0f} and {early:.0f} MB"
    bench.report(name, late / early, "×", at_most=1.05, detail=detail)
    window.close()


def covers(folder):
    workspace = workspace_in(folder / "covers")
    machine.write_files(workspace.root, {".gitignore": "*.pdf"})
    for number in range(COVERS):
        write_paper(workspace.file(f"paper {number}.pdf"), [number % 30])
    window = Window(workspace)
    canvas, made = window.app.canvas, workspace.own_file("cache/thumbnails")
    # Small cards, so that all are in view at a zoom that still shows covers.
    places = {f"paper {at}.pdf": Place(at % 20 * 160, at // 20 * 210, 150, 200) for at in range(COVERS)}
    window.app.operations.arrange(places, "Arrange")
    canvas.zoom_to_fit()

    def has_all_covers(_times):
        sizes = Counter(name.partition("-")[2] for name in os.listdir(made)) if made.is_dir() else {}
        return COVERS in sizes.values()

    def frames(is_done):
        times, deadline = [], time.monotonic() + 60

        def frame(due):
            canvas.pan(3 if len(times) % 2 else -3, 0)
            window.root.update_idletasks()
            window.root.winfo_pointerxy()  # Waits for the X server.
            times.append((time.perf_counter() - due) * 1000)
            if is_done(times) or time.monotonic() > deadline:
                window.root.quit()
            else:
                window.root.after(12, frame, time.perf_counter() + 0.012)

        window.root.after(0, frame, time.perf_counter())
        window.root.mainloop()
        assert is_done(times), "The covers did not load"
        return times

    busy = frames(has_all_covers)
    window.idle_for(0.5)
    idle = frames(lambda times: len(times) >= 120)
    during, after = statistics.median(busy), statistics.median(idle)
    detail = f"{during:.1f} and {after:.1f} ms; the longest {max(busy):.0f} and {max(idle):.0f}"
    bench.report(
        "Canvas frame while 200 covers load, against idle", during / after, "×", at_most=1.5, detail=detail
    )
    window.close()


def main():
    import environment

    environment.install_debian_packages(["r-doc-pdf", "debian-reference-ja", "poppler-utils"])
    with bench.scratch() as folder:
        first_page_and_memory(folder)
        covers(folder)
        bench.report(
            "Words in agreement, R-intro.pdf", 100 * agreement(MANUALS / "R-intro.pdf"), "%", at_least=97
        )
        share = agreement(JAPANESE, by_characters=True)
        bench.report("Characters in agreement, Japanese reference", 100 * share, "%", at_least=97)


if __name__ == "__main__":
    main()
