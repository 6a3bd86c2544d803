import base64
import functools
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

BROWSER = Path(__file__).parent / "browser"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Tab:
    """A page that has harness.js as `harness`."""

    def __init__(self, page, site, address):
        self.page, self.site, self.address = page, site, address

    def reset(self):
        self.page.goto(f"{self.address}/empty.html")
        self.page.evaluate("async () => { window.harness = await import('./harness.js'); }")

    def run(self, script, argument=None):
        return self.page.evaluate(script, argument)

    def floats(self, script, **arguments):
        """Arrays among the arguments are encoded, and the answer is decoded."""
        for name, x in arguments.items():
            if isinstance(x, np.ndarray):
                arguments[name] = base64.b64encode(x.astype(np.float32).tobytes()).decode()
        return np.frombuffer(base64.b64decode(self.run(script, arguments)), np.float32)


# Not the session's scope: Playwright keeps an event loop running that other tests would trip over.
@pytest.fixture(scope="module")
def shared_tab(tmp_path_factory):
    assert (BROWSER / "node_modules").is_dir(), f"run `npm ci --prefix {BROWSER}`"
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "install Chromium"
    site = tmp_path_factory.mktemp("site")
    (site / "empty.html").write_text("<!doctype html><title>lanewise</title>")
    for name in ("harness.js", "node_modules"):
        (site / name).symlink_to(BROWSER / name)
    # WebGPU is only for secure pages, which those on localhost are.
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with sync_playwright() as playwright:
            flags = ["--enable-unsafe-webgpu", "--enable-unsafe-swiftshader"]
            browser = playwright.chromium.launch(executable_path=chromium, args=flags)
            yield Tab(browser.new_page(), site, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.fixture
def tab(shared_tab):
    shared_tab.reset()
    return shared_tab
