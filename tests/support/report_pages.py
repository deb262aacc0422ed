"""Parses an HTML report, or loads it in a browser."""

import base64
import collections
import html.parser
import http.server
import os
import shutil
import subprocess
import threading


def decode_data_uri(uri):
    return base64.b64decode(uri.split(",", 1)[1]).decode()


class ParsedPage(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements = []
        self.sections = collections.defaultdict(str)
        self.code_blocks = []
        self._section, self._in_code_block = "head", False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag in ("section", "nav"):
            self._section = dict(attributes).get("id", tag)
        if tag == "pre":
            self.code_blocks.append("")
            self._in_code_block = True

    def handle_endtag(self, tag):
        self._in_code_block &= tag != "pre"
        self.sections[self._section] += " " if tag in ("td", "th") else ""

    def handle_data(self, text):
        self.sections[self._section] += text
        if self._in_code_block:
            self.code_blocks[-1] += text

    def find_elements(self, tag_name):
        return [attributes for tag, attributes in self.elements if tag == tag_name]

    def get_download(self, name):
        return decode_data_uri(next(link["href"] for link in self.find_elements("a") if link.get("download") == name))


def find_browser():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def load_in_browser(source, profile_directory):
    """Load a page in headless Chromium. Return the parsed DOM, the console lines and the requested paths.

    The server on loopback is also the browser's proxy, so it sees any request to another host, and none goes out.
    """
    requests = []

    class RequestHandler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            # The browser's background requests, such as for network time, have no Referer and are ignored.
            if self.path.startswith("/") or "Referer" in self.headers:
                requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(source.encode() if self.path == "/page.html" else b"")

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), RequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        base_url = f"http://127.0.0.1:{server.server_port}"
        try:
            result = subprocess.run(
                [find_browser(), "--headless", "--disable-gpu", "--disable-quic",
                 "--no-first-run", "--disable-sync", "--disable-background-networking", "--disable-component-update",
                 f"--user-data-dir={profile_directory}", *(["--no-sandbox"] if os.geteuid() == 0 else []),
                 f"--proxy-server={base_url}", "--enable-logging=stderr", "--dump-dom", f"{base_url}/page.html"],
                capture_output=True, text=True, check=True, timeout=300)
        finally:
            server.shutdown()
    return ParsedPage(result.stdout), [line for line in result.stderr.splitlines() if ":CONSOLE" in line], requests
