"""Runs a test once for each kind of array that this machine has.

With UNI20_DEVICE=cuda, a missing GPU, PyTorch or CuPy is a failure instead of a skip.
"""

import contextlib
import ctypes
import importlib
import os
import threading

import numpy as np
import pytest
import uni20
from uni20 import capi

GPU_REQUIRED = os.environ.get("UNI20_DEVICE", "").startswith("cuda")


def has_gpu():
    count = ctypes.c_int()
    capi.uni20_device_count(count, capi.UNI20_DEVICE_CUDA)
    return count.value > 0


class Kind:
    """Moves NumPy's arrays to and from one library on one device."""

    def __init__(self, name):
        self.library, _, device = name.partition("-")
        self.on_gpu = device == "cuda"
        self.device = "cuda" if self.on_gpu else "host"
        if self.on_gpu and not GPU_REQUIRED and not has_gpu():
            pytest.skip("there is no GPU")
        load = importlib.import_module if GPU_REQUIRED else pytest.importorskip
        self.module = load(self.library)

    def put(self, values):
        values = np.array(values)
        if self.library == "torch":
            return self.module.from_numpy(values).to("cuda" if self.on_gpu else "cpu")
        return self.module.asarray(values)

    def get(self, array):
        """Also checks that the array is of this kind."""
        if self.library == "torch":
            assert array.is_cuda == self.on_gpu
            return array.resolve_conj().resolve_neg().cpu().numpy()
        if self.library == "cupy":
            return array.get()
        assert isinstance(array, (np.ndarray, np.generic))
        return array

    def address(self, array):
        if self.library == "torch":
            return array.data_ptr()
        return array.data.ptr if self.on_gpu else array.ctypes.data

    def check(self, array, expected):
        """The array has the expected shape, dtype and values."""
        found, expected = self.get(array), np.asarray(expected)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        tolerance = 500 * np.finfo(found.dtype).eps * max(1, np.abs(expected).max(initial=0))
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)

    def new_stream(self):
        """A stream that does not synchronize with the default one, and its cudaStream_t."""
        if self.library == "torch":
            stream = self.module.cuda.Stream()
            return stream, stream.cuda_stream
        stream = self.module.cuda.Stream(non_blocking=True)
        return stream, stream.ptr

    def on(self, stream):
        return self.module.cuda.stream(stream) if self.library == "torch" else stream


@pytest.fixture(params=["numpy", "torch", "torch-cuda", "cupy-cuda"])
def kind(request):
    return Kind(request.param)


@pytest.fixture(params=["torch-cuda", "cupy-cuda"])
def gpu_kind(request):
    return Kind(request.param)


@pytest.fixture(params=["torch", "torch-cuda"])
def torch_kind(request):
    return Kind(request.param)


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def random():
    generator = np.random.default_rng(int(os.environ.get("UNI20_TEST_SEED", "1"), 0))

    def make(*shape, dtype="float64"):
        parts = generator.uniform(-1, 1, (2, *shape))
        return np.array(
            parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0], dtype
        )

    return make


@pytest.fixture
def gate():
    """Holds a stream back within a `with` block, so that work that does not wait for it is seen.

    The stream waits on a semaphore in libc, so no Python code runs on its thread.
    """
    libc = ctypes.CDLL(None)

    @contextlib.contextmanager
    def closed(stream: uni20.Stream):
        semaphore = (ctypes.c_int64 * 16)()
        libc.sem_init(semaphore, 0, 0)
        capi.uni20_stream_call(stream.handle, libc.sem_wait, semaphore)
        rescue = threading.Timer(5, libc.sem_post, [semaphore])
        rescue.start()
        try:
            yield
            assert not rescue.finished.is_set(), "a call waited for the stream"
        finally:
            rescue.cancel()
            libc.sem_post(semaphore)
            stream.synchronize()

    return closed
