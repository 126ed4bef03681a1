"""Moves each `mlcourse` command's clock by the seconds in a file, and a running site's when those change."""

import os
import sys
import threading
import time
from pathlib import Path


def follow(path):
    import time_machine

    def keep_up(last):
        while True:
            time.sleep(0.1)
            if (offset := float(path.read_text())) != last:
                clock.shift(offset - last)
                last = offset

    offset = float(path.read_text())
    clock = time_machine.travel(time.time() + offset).start()
    time.time()  # it ticks from its first reading
    if {"serve", "worker"} & {*sys.orig_argv}:
        threading.Thread(target=keep_up, args=(offset,), daemon=True).start()


if "autograder" in sys.orig_argv:
    follow(Path(os.environ["REHEARSAL_CLOCK"]))
