import runpy
from pathlib import Path

import requests

from autograder.lms.canvas.connection import CanvasConnection

MOCK = runpy.run_path(str(Path(__file__).with_name("mock_canvas.py")))


def test_a_default_entry_in_netrc_never_replaces_the_token(tmp_path, monkeypatch):
    (netrc := tmp_path / "netrc").write_text("default login anonymous password made-up\n")
    monkeypatch.setenv("NETRC", str(netrc))
    monkeypatch.setenv("CANVAS_TOKEN", MOCK["TOKEN"])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with MOCK["MockCanvas"]().running() as canvas:
        site, _, path = canvas.address.partition("/courses/")
        connection = CanvasConnection(site)
        reply = connection.request("GET", f"courses/{path}")
        connection.session.close()
    assert reply.request.headers["Authorization"] == f"Bearer {MOCK['TOKEN']}"

    def after_redirect(address):  # nothing is sent
        request = requests.Request("GET", address, headers=reply.request.headers).prepare()
        connection.session.rebuild_auth(request, reply)
        return request.headers.get("Authorization")

    assert after_redirect(f"{site}/files/1") == f"Bearer {MOCK['TOKEN']}"
    assert after_redirect("https://store.invalid/1") is None
