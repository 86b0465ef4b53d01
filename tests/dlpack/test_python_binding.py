"""The binding's exchange with NumPy: layouts, refusals, and who keeps what alive."""

import contextlib
import gc
import sys
import weakref
from unittest import mock

import harness

harness.require_the_example()

import numpy as np  # noqa: E402
import uni20  # noqa: E402


@contextlib.contextmanager
def host_stream():
    """Closing the device fails if the test has left a lease or a tensor."""
    device = uni20.Device("host")
    with contextlib.closing(device.create_stream()) as stream:
        yield stream
    device.close()


@contextlib.contextmanager
def raises(kind, text):
    try:
        yield
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__} with {text!r}")


def need_versioned():
    if not harness.built_with("DLPACK_VERSIONED") or np.lib.NumpyVersion(np.__version__) < "2.2.5":
        raise harness.Skip("this needs DLPack 1.0 and NumPy 2.2.5")


def assert_free(tensor):
    tensor.for_writing().__dlpack__()


def test_any_layout_goes_there_and_back_without_a_copy():
    base = np.arange(120.0).reshape(4, 5, 6) * (1 + 2j)
    views = [base, base.T, base[::-1, 1:, ::-2], base[2, 3, 4, ...], base[:, :0], base[:, None, 1]]
    with host_stream() as stream:
        for view in views:
            back = np.from_dlpack(uni20.from_dlpack(stream, view).for_reading())
            assert back.dtype == view.dtype and np.array_equal(back, view)
            assert view.size == 0 or back.ctypes.data == view.ctypes.data
            del back


def test_a_view_that_we_reverse_is_reversed_for_numpy():
    array = np.arange(6.0).reshape(2, 3)
    with host_stream() as stream:
        offer = uni20.from_dlpack(stream, array).reverse(1).for_reading()
        assert np.array_equal(np.from_dlpack(offer), array[:, ::-1])
        del offer


def test_an_import_keeps_its_array_until_it_is_closed():
    with host_stream() as stream:
        array = np.ones(3)
        alive = weakref.ref(array)
        tensor = uni20.from_dlpack(stream, array)
        del array
        assert alive() is not None
        tensor.close()
        assert alive() is None


def test_a_refused_import_gives_its_array_back():
    misaligned = np.zeros(9)
    misaligned = misaligned[1 - misaligned.ctypes.data % 16 // 8 :][:8].view(complex)
    with host_stream() as stream:
        for array, advice in [(np.arange(3), "convert it"), (misaligned, "import a copy")]:
            references = sys.getrefcount(array)
            with raises(uni20.Error, advice):
                uni20.from_dlpack(stream, array)
            gc.collect()  # from Python 3.12 on, raises() leaves the traceback in a cycle
            assert sys.getrefcount(array) == references


def test_numpys_array_holds_the_lease():
    with host_stream() as stream, contextlib.closing(uni20.empty(stream, "float32", [2])) as tensor:
        array = np.from_dlpack(tensor.for_reading())
        with raises(uni20.Error, "a DLPack export holds a read lease"):
            assert_free(tensor)
        del array
        assert_free(tensor)


def test_a_capsule_that_nobody_takes_ends_with_its_offer_and_is_then_refused():
    class Late:
        def __dlpack__(self, **_):
            return left

    with host_stream() as stream, contextlib.closing(uni20.empty(stream, "float32", [2])) as tensor:
        offer = tensor.for_reading()
        left = offer.__dlpack__()
        with raises(uni20.Error, "UNI20_ERROR_BUSY"):
            assert_free(tensor)
        del offer
        assert_free(tensor)
        with raises(BufferError, "has been used"):
            uni20.from_dlpack(stream, Late())


def test_an_offer_that_ends_during_an_exception_leaves_it_alone():
    def spent(offer):
        offer.__dlpack__()
        return offer

    with host_stream() as stream, contextlib.closing(uni20.empty(stream, "float32", [2])) as tensor:
        with raises(ZeroDivisionError, "division"):
            print(spent(tensor.for_writing()), 1 / 0)
        assert_free(tensor)


def test_what_an_export_cannot_be_is_refused():
    with host_stream() as stream, contextlib.closing(uni20.empty(stream, "complex64", [2])) as x:
        with raises(uni20.Error, "conjugated, which DLPack cannot express"):
            np.from_dlpack(x.conj().for_reading())
        with raises(BufferError, "never copied"):
            x.for_reading().__dlpack__(copy=True)


def test_read_only_comes_through_both_ways():
    need_versioned()
    frozen = np.broadcast_to(np.arange(3.0), (2, 3))
    with host_stream() as stream, contextlib.closing(uni20.from_dlpack(stream, frozen)) as tensor:
        assert not np.from_dlpack(tensor.for_reading()).flags.writeable
        with raises(uni20.Error, "UNI20_ERROR_READ_ONLY"):
            assert_free(tensor)


def test_a_read_only_array_is_imported_for_reading_without_the_versioned_form():
    frozen = np.broadcast_to(np.arange(3.0)[::-1], (2, 3))
    alive, address = weakref.ref(frozen), frozen.ctypes.data
    unversioned = mock.patch.object(uni20.capsule, "is_supported", return_value=False)
    with host_stream() as stream, unversioned:
        with contextlib.closing(uni20.from_dlpack(stream, frozen)) as tensor:
            assert not frozen.flags.writeable
            del frozen
            back = np.from_dlpack(tensor.for_reading())
            assert back.tolist() == [[2, 1, 0]] * 2 and back.ctypes.data == address
            del back
            with raises(uni20.Error, "read-only"):
                assert_free(tensor)
            assert alive() is not None
        assert alive() is None


LEAVES_EVERYTHING = """
import builtins, numpy as np, uni20
stream = uni20.Device("host").create_stream()
x, y = uni20.from_dlpack(stream, np.ones(1 << 20)), uni20.empty(stream, "float64", [1 << 20])
offer = x.for_reading()
builtins.kept = [np.from_dlpack(x.for_reading()), offer, offer.__dlpack__(), x]
builtins.kept.append(builtins.kept)
uni20.copy(stream, y, x)
raise SystemExit(7)
"""


def test_the_interpreter_exits_cleanly_with_arrays_capsules_and_work_left():
    done = harness.run_python("-X", "dev", "-c", LEAVES_EVERYTHING)
    assert (done.returncode, done.stderr) == (7, ""), done


harness.run_tests(globals())
