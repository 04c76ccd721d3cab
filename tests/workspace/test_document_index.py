import threading
from contextlib import closing

from basehalf_tk.system.worker import Worker
from basehalf_tk.workspace.document_index import FOLDER, DocumentIndex
from support.documents import line, lock_pdf, write_pdf


def test_the_index_follows_the_files_and_trusts_nothing(workspace):
    write_pdf(workspace.file("a.pdf"), [line("ferry", 700), line("Hostel", 700)])
    lock_pdf(write_pdf(workspace.file("locked.pdf"), [line("hostel", 700)]), "sesame")
    paths = ["a.pdf", "locked.pdf", "gone.pdf"]
    with closing(Worker()) as worker:
        index = DocumentIndex(workspace, worker)

        def search():
            batches = index.search(paths, "hostel", threading.Event())
            return [(hit.path, hit.spot.page) for hits in batches for hit in hits]

        def update():
            left = []
            index.update(paths, left.append)
            return left

        assert (update(), update(), search()) == ([2, 1], [], [("a.pdf", 2)])
        write_pdf(workspace.file("a.pdf"), [line("A hostel", 700)])
        assert (search(), update()) == ([("a.pdf", 1)], [])
        files = list(workspace.own_file(FOLDER).iterdir())
        assert len(files) == 2
        for file in files:
            file.write_text('[true, {}, 1, "hostel"]\n' + "[" * 9999)
        assert search() == []
