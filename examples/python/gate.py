"""Holds a stream back, so that work that fails to wait for it runs too early and is seen."""

from __future__ import annotations

import ctypes
import threading
import time

import uni20
from uni20.abi import library

HEAD_START_SECONDS = 0.03
PATIENCE_SECONDS = 10.0

_libc = ctypes.CDLL(None)


class Gate:
    """The stream waits on a semaphore in libc, so no Python code runs on its thread."""

    def __init__(self, stream: uni20.Stream, *, host_blocks: bool) -> None:
        """If the host is going to block, another thread opens the gate for it."""
        self._device = stream.device
        self._host_blocks = host_blocks
        self._semaphore = (ctypes.c_int64 * 16)()  # more than a sem_t needs
        _libc.sem_init(self._semaphore, 0, 0)
        library().uni20_stream_call(stream.handle, _libc.sem_wait, self._semaphore)
        self._opened = False
        self._timer = threading.Timer(
            HEAD_START_SECONDS if host_blocks else PATIENCE_SECONDS, self._open
        )
        self._timer.start()

    def _open(self) -> None:
        self._opened = True
        _libc.sem_post(self._semaphore)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        """Opens the gate, and waits for the device."""
        if not self._host_blocks:
            time.sleep(HEAD_START_SECONDS)
        self._timer.cancel()
        self._timer.join()
        gave_up = self._opened and not self._host_blocks
        self._open()
        self._device.synchronize()
        if gave_up:
            raise RuntimeError("a call blocked the host until the gate gave up")
