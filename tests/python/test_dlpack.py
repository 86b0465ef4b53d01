"""The library's own tensors, their exchange through DLPack, and who keeps what alive."""

import subprocess
import sys
import weakref

import numpy as np
import pytest
import uni20
from uni20 import capi

pytestmark = pytest.mark.skipif(not capi.UNI20_WITH_DLPACK, reason="the library has no DLPack")


@pytest.fixture
def stream():
    """Closing the device fails if the test has left a lease or a tensor."""
    device = uni20.Device("host:1")
    with device.create_stream() as made:
        yield made
    device.close()


def assert_free(tensor):
    tensor.for_writing().__dlpack__()


def test_an_array_goes_there_and_back_without_a_copy(kind, dtype, random):
    a = random(4, 5, dtype=dtype)
    given = kind.put(a).T[1::2]
    with uni20.Device(kind.device).create_stream() as stream:
        back = kind.module.from_dlpack(uni20.from_dlpack(stream, given).for_reading())
    kind.check(back, a.T[1::2])
    assert kind.address(back) == kind.address(given)


def test_a_reversed_or_conjugated_view_is_exported_as_a_copy(kind, random):
    a = random(2, 3, dtype="D")
    with uni20.Device(kind.device).create_stream() as stream:
        x = uni20.from_dlpack(stream, kind.put(a))
        kind.check(kind.module.from_dlpack(x.reverse(1).for_reading()), a[:, ::-1])
        kind.check(kind.module.from_dlpack(x.conj()), a.conj())
        with pytest.raises(BufferError, match="only as a copy"):
            x.reverse(0).for_writing().__dlpack__()
        with pytest.raises(BufferError, match="only as a copy"):
            x.reverse(0).__dlpack__(copy=False)


def test_functions_take_our_tensors_and_arrays_over_their_memory(kind, random):
    a = random(4, 4)
    with uni20.Device(kind.device).create_stream() as stream:
        x = uni20.from_dlpack(stream, kind.put(a))
        square = uni20.einsum("ij,jk", x, uni20.transpose(x))
        theirs = kind.module.from_dlpack(square)
        kind.check(uni20.matmul(theirs, theirs), a @ a.T @ a @ a.T)
        values = uni20.linalg.svd_truncated(x, max_rank=2).S
        kind.check(kind.module.from_dlpack(values), np.linalg.svd(a)[1][:2])
        mixed = uni20.einsum(",ij", 1j, uni20.ascontiguousarray(x, "F"))
        assert np.allclose(np.asarray(mixed), 1j * a)


def test_producer_library_and_consumer_are_ordered_on_three_streams(gpu_kind, gate, random):
    kind, device, a = gpu_kind, uni20.Device("cuda"), random(4, 5)
    (producer, native), (consumer, _) = kind.new_stream(), kind.new_stream()
    source, given, result = kind.put(a), kind.put(0 * a), kind.put(np.zeros((5, 4)))
    kind.get(result)

    def work(stream, y):
        with kind.on(producer):
            given[...] = source
            x = uni20.from_dlpack(stream, given)
        with x:
            uni20.copy(stream, y, x.permute(1, 0))
        with kind.on(consumer):
            result[...] = kind.module.from_dlpack(y.for_reading())

    with device.create_stream() as stream, device.adopt_stream(native, producer) as held:
        y = uni20.empty(stream, "float64", (5, 4))
        work(stream, y)  # loading a kernel may wait for the GPU
        consumer.synchronize()
        source *= 2
        kind.get(source)
        with gate(held):
            work(stream, y)
        consumer.synchronize()
    kind.check(result, 2 * a.T)


def test_an_adopted_streams_owner_lives_as_long_as_it_and_its_exports(gpu_kind):
    device, (theirs, native) = uni20.Device("cuda"), gpu_kind.new_stream()
    alive, stream = weakref.ref(theirs), device.adopt_stream(native, theirs)
    capsule = uni20.empty(stream, "float32", [2]).__dlpack__(stream=native)
    del theirs
    assert alive() is not None
    del stream
    assert alive() is not None
    del capsule
    assert alive() is None


def test_an_import_keeps_its_array_until_it_is_closed(stream):
    array = np.ones(3)
    alive, tensor = weakref.ref(array), uni20.from_dlpack(stream, array)
    del array
    assert alive() is not None
    tensor.close()
    assert alive() is None


def test_a_refused_import_gives_its_array_back(stream):
    array = np.arange(3)
    references = sys.getrefcount(array)
    with pytest.raises(TypeError, match="convert it"):
        uni20.from_dlpack(stream, array)
    assert sys.getrefcount(array) == references


def test_the_consumers_array_holds_the_lease(stream):
    with uni20.empty(stream, "float32", [2]) as tensor:
        array = np.from_dlpack(tensor.for_reading())
        with pytest.raises(RuntimeError, match="a DLPack export holds a read lease"):
            assert_free(tensor)
        del array
        assert_free(tensor)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_a_capsule_that_nobody_takes_ends_its_lease_when_it_is_dropped(stream, version):
    with uni20.empty(stream, "float32", [2]) as tensor:
        offer = tensor.for_writing()
        capsule = offer.__dlpack__(max_version=version)
        with pytest.raises(uni20.Error) as raised:
            assert_free(tensor)
        assert raised.value.status == "UNI20_ERROR_BUSY"
        del capsule
        with pytest.raises(ZeroDivisionError):
            print(offer.__dlpack__(max_version=version), 1 / 0)
        assert_free(tensor)


def test_a_capsule_is_taken_only_once(stream):
    class Twice:
        capsule = np.ones(2).__dlpack__()

        def __dlpack__(self, **_):
            return self.capsule

    uni20.from_dlpack(stream, Twice()).close()
    with pytest.raises(BufferError, match="has been used"):
        uni20.from_dlpack(stream, Twice())


def test_a_read_only_array_is_imported_for_reading(stream):
    frozen = np.broadcast_to(np.arange(3.0), (2, 3))
    with uni20.from_dlpack(stream, frozen) as tensor:
        assert np.from_dlpack(tensor).ctypes.data == frozen.ctypes.data
        with pytest.raises(ValueError, match="read-only"):
            assert_free(tensor)


def test_a_huge_axis_or_extent_does_not_wrap_around(stream):
    with pytest.raises(OverflowError, match="extents"):
        uni20.empty(stream, "float32", [2**64 + 2])
    with uni20.empty(stream, "float32", [2, 2]) as tensor:
        for view in (lambda: tensor.reverse(2**32), lambda: tensor.permute(2**32, 1)):
            with pytest.raises(OverflowError, match="4294967296"):
                view()


LEAVES_EVERYTHING = """
import builtins, numpy as np, uni20
stream = uni20.Device("host").create_stream()
x, y = uni20.from_dlpack(stream, np.ones(1 << 20)), uni20.empty(stream, "float64", [1 << 20])
builtins.kept = [np.from_dlpack(x), x.__dlpack__(), x]
builtins.kept.append(builtins.kept)
uni20.copy(stream, y, x)
uni20.copy(stream, y, uni20.from_dlpack(stream, np.ones(1 << 20)))
raise SystemExit(7)
"""


def test_the_interpreter_exits_cleanly_with_arrays_capsules_and_work_left():
    command = [sys.executable, "-X", "dev", "-c", LEAVES_EVERYTHING]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (7, "")
