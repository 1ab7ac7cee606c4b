"""Links in WebKit, which unlike Chromium has no scroll anchoring when the content above a target grows."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from tests.processes import find_free_port, is_responding, start_process, wait_until

INSPECT_SECTION_SCRIPT = """
    const [sectionId, resolve] = arguments;
    const section = document.getElementById(sectionId);
    (function pollUntilRendered() {
      if (document.querySelector("[aria-busy=true]")) return setTimeout(pollUntilRendered, 50);
      resolve({
        offset: section.getBoundingClientRect().top - document.querySelector(".top-bar").offsetHeight,
        headline: section.querySelector(".finding").textContent,
        emptyChartCount: document.querySelectorAll(".chart:not(:has(.role-mark path))").length,
      });
    })();
"""


@pytest.fixture(scope="module")
def send_command(tmp_path_factory):
    """Start WebKit on a virtual display, and return a function that sends it a WebDriver command."""
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("needs WebKitWebDriver and Xvfb on PATH")
    port = find_free_port()

    with ExitStack() as stack:
        display_server = stack.enter_context(
            start_process("Xvfb", "-displayfd", "1", stdout=subprocess.PIPE, text=True)
        )
        environment = os.environ | {
            "DISPLAY": f":{display_server.stdout.readline().strip()}",
            "HOME": str(tmp_path_factory.mktemp("webkit")),
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        stack.enter_context(start_process("WebKitWebDriver", f"--port={port}", env=environment))
        client = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120))
        wait_until(lambda: is_responding(client.base_url.join("/status")), timeout_seconds=60)

        def post_json(path, **body):
            return client.post(path, json=body).raise_for_status().json()["value"]

        session = post_json("/session", capabilities={"alwaysMatch": {"timeouts": {"script": 120_000}}})
        session_path = f"/session/{session['sessionId']}"
        stack.callback(client.delete, session_path)
        yield lambda command, **body: post_json(f"{session_path}/{command}", **body)


@pytest.fixture(scope="module")
def inspect_section(send_command, sample_report):
    """Open a link with menu values for two sections, and return a function that inspects a section."""
    send_command("url", url=f"{sample_report.as_uri()}#age_and_intent?cycle=2016&error_by_state.cycle=2012")
    return lambda section_id: send_command("execute/async", script=INSPECT_SECTION_SCRIPT, args=[section_id])


def test_link_scrolls_to_its_section(inspect_section):
    assert 0 <= inspect_section("age_and_intent")["offset"] <= 20


def test_link_sets_menus_of_each_section(inspect_section):
    assert "in 2016" in inspect_section("age_and_intent")["headline"]
    assert "of 2012" in inspect_section("error_by_state")["headline"]


def test_every_chart_has_marks(inspect_section):
    assert inspect_section("age_and_intent")["emptyChartCount"] == 0
