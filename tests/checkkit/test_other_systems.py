"""What macOS and Windows do, by the docs of psutil, Python and Microsoft, acted out on this system."""

import contextlib
import os
import signal
import sys
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from autograder.checkkit.failure import TimedOut
from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.trusted import meter
from autograder.checkkit.trusted.endings import describe_exit
from autograder.checkkit.trusted.meter import TICK, Stillness

WINDOWS_CLOCK = 1 / 64  # CPU time advances in steps of this size there


def sleep_charged(seconds, cpu=lambda now: 0, memory=lambda now: 1, awaited=True):
    stillness = Stillness()
    moments = np.arange(0, seconds, TICK)
    return sum(stillness.slept(cpu(now), memory(now), awaited) for now in moments)


@pytest.mark.parametrize("rivals", [1, 5, 20, 50])
def test_queuing_for_a_core_is_not_sleep(rivals):
    assert sleep_charged(60, cpu=lambda now: now / rivals // WINDOWS_CLOCK * WINDOWS_CLOCK) == 0


def test_loading_from_a_slow_disk_is_not_sleep():
    assert sleep_charged(60, memory=lambda now: int(now) << 20) == 0


def test_waiting_for_the_grader_is_not_sleep():
    assert sleep_charged(60, awaited=False) == 0


@pytest.mark.parametrize("share", [0, 0.001], ids=["blocked", "polling"])
def test_sleep_is_charged_from_its_start(share):
    assert sleep_charged(10, cpu=lambda now: share * now) == pytest.approx(10, abs=2 * TICK)


@pytest.mark.parametrize("platform", ["darwin", sys.platform])
@pytest.mark.parametrize("body", ["threading.Event().wait()", "time.sleep(1000)", "while True: pass"])
def test_a_function_that_never_returns_is_stopped_though_psutil_says_running(
    graders, right, monkeypatch, platform, body
):
    """See psutil's issues 1754 and 2675."""
    grader = graders["fallback"]
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    monkeypatch.setattr(meter, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(meter, "_STILL_SECONDS", 0.5)
    source = f"{right}\nimport threading, time\ndef mean(X):\n    {body}\n"
    with grader.process(grader.code(source)) as subject:
        subject.load()
        subject.begin("mean", 0.2)
        before = subject.seconds_spent
        with pytest.raises(TimedOut):
            subject.call(Call("mean", (np.ones((2, 1)),)))
        assert subject.seconds_spent - before > 0.2  # so it was the limit, and not the last resort


@pytest.mark.parametrize("tick", [1, 125 / 3], ids=["native", "Rosetta"])
def test_cpu_time_is_in_seconds_on_any_mac(monkeypatch, tick):
    """See psutil's issue 2411."""
    times = SimpleNamespace(user=time.process_time() / tick, system=0)
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda self: times)
    monkeypatch.setattr(psutil.Process, "oneshot", lambda self: contextlib.nullcontext())
    monkeypatch.setattr(meter, "sys", SimpleNamespace(platform="darwin"))
    own = meter.Meter(os.getpid(), 0)
    own.read()
    assert own.charge(awaited=True, exchange=0) == pytest.approx(times.user * tick)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (0xC0000005, "crashed the Python process (Segmentation fault)"),
        (0xC00000FD, "crashed the Python process (Segmentation fault)"),
        (0xC0000409, "crashed the Python process (Aborted)"),
        (0xC0000135, "crashed the Python process (Windows error 0xC0000135)"),
        (-signal.SIGSEGV, "crashed the Python process (Segmentation fault)"),
        (3, "ended the Python process with exit code 3, as os._exit does"),
        (0xFFFFFFFF, "ended the Python process with exit code 4294967295, as os._exit does"),
    ],
)
def test_an_ending_has_the_same_words_on_every_system(code, words, monkeypatch):
    monkeypatch.setattr(signal, "strsignal", lambda number: f"as macOS has it: {number}")
    assert describe_exit(code) == words
