"""`one_command_model.py LOG LINE COMMAND...`: while COMMAND runs, a model that has Codex run LINE once."""

import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer

import scripted_model

scripted_model.codex_command = lambda request: None if scripted_model.codex_results(request) else sys.argv[2]
server = ThreadingHTTPServer(("127.0.0.1", scripted_model.PORT), scripted_model.Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call(sys.argv[3:], stdin=subprocess.DEVNULL))
