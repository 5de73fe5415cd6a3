"""Threads, progress and Ctrl-C."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import assert_same, dominant, random

import tessera


def multiply_until(done):
    """Only long calls report, so the order grows until one has."""
    with tessera.Context(tile=128) as context:
        for n in range(1000, 20000, 500):
            a = tessera.Matrix.from_function(lambda i, j: 1, (n, n), context=context)
            try:
                product = a @ a
            finally:
                assert a.norm(1) == n
            assert product.norm("max") == n
            if done():
                return
    raise AssertionError("no call was long enough")


def test_a_listener_hears_of_the_advance():
    heard = []
    with tessera.progress(lambda *report: heard.append(report)):
        multiply_until(lambda: heard)
    assert all(step == "multiply" and 0 < fraction <= 1 for step, fraction in heard)


def test_the_bar_is_drawn_and_erased(capsys):
    with tessera.progress():
        multiply_until(lambda: "multiply [" in capsys.readouterr().err)
    assert set(capsys.readouterr().err) == {"\r", " "}


def test_ctrl_c_ends_a_call_and_leaves_the_inputs():
    timer = threading.Timer(0, signal.raise_signal, [signal.SIGINT])

    def press_once(*_):
        if timer.ident is None:
            timer.start()

    with pytest.raises(KeyboardInterrupt), tessera.progress(press_once):
        multiply_until(lambda: False)
    assert tessera.det([[2]]) == 2


def test_other_threads_run_during_a_call():
    """With switches put off, the other thread gets the GIL only if the call gives it up."""
    a, ready, ran = tessera.Matrix.from_array(random(900, 900)), threading.Event(), []
    thread = threading.Thread(target=lambda: ready.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        ready.set()
        assert any(a @ a and ran for _ in range(100))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_take_turns():
    matrices = [dominant(n) for n in range(20, 60)]
    with ThreadPoolExecutor(4) as pool:
        assert_same(tuple(pool.map(tessera.inv, matrices)), tuple(map(np.linalg.inv, matrices)))
