import hashlib
import sys
import time

import numpy as np
import pytest

from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.protocol.channel import Channel


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells the state of a thread")
def test_a_grader_that_is_slow_to_read_costs_the_student_no_time(graders, right, monkeypatch):
    grader, receive = graders["best"], Channel.receive

    def after_queuing(channel):
        """To the kernel, a thread that queues for a core looks the same as one that has it."""
        until = time.monotonic() + 1
        while time.monotonic() < until:
            hashlib.sha256(bytes(1 << 20))
        return receive(channel)

    with grader.process(grader.code(right)) as subject:
        subject.load()
        subject.begin("mean", 0.5)
        monkeypatch.setattr(Channel, "receive", after_queuing)
        for _ in range(2):
            assert subject.call(Call("mean", (np.array([[1.0], [3.0]]),))) == [2]
