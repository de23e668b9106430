import signal

import pytest

from tests.support.processes.deployments import deployment


def test_a_crash_is_no_restart_but_fails_the_test_with_a_trace(tmp_path):
    def crash():
        with deployment(tmp_path, False, {}) as site:
            site.await_rig(1)
            site.kill("lab", by=signal.SIGSEGV)

    # No frame is certain: faulthandler can itself crash on the stack of a thread that is still running.
    trace = r"(?s)lab ended by itself.*Fatal Python error: Segmentation fault.*most recent call first"
    with pytest.raises(AssertionError, match=trace):
        crash()
