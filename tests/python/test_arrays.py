"""Which arrays are taken, that they are not copied, and how the work on them is ordered."""

import gc
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import uni20
from uni20 import _places, capi


def address_seen(array):
    """Where the library finds the array's first element."""
    with uni20.borrow(array) as call:
        access = capi.uni20_access()
        capi.uni20_acquire_read_access_async(access, call.tensors[0], call.stream)
        address = access.span.data
        capi.uni20_release(access)
    return address


def test_views_of_one_array_are_used_together_where_they_lie(kind, random):
    a = random(6, 6, dtype="D")
    x = kind.put(a)
    pairs = [(np.s_[:], np.s_[:]), (np.s_[::2], np.s_[1::2]), (np.s_[:4], np.s_[2:, :])]
    if kind.library != "torch":
        pairs.append((np.s_[::-1], np.s_[4::-2, ::-1]))
    for first, second in pairs:
        kind.check(uni20.einsum("ij,kj", x[first], x[second]), a[first] @ a[second].T)
        assert address_seen(x[second]) == kind.address(x[second])


def test_a_read_only_array_is_read_and_never_written(random):
    frozen = np.broadcast_to(random(3)[::-1], (3, 3))
    assert address_seen(frozen) == frozen.ctypes.data
    assert np.allclose(uni20.einsum("ij,jk", frozen, frozen), frozen @ frozen)
    with pytest.raises(ValueError, match="read-only"):
        uni20.copyto(frozen, np.ones(3))
    with uni20.borrow(frozen[0]) as call, pytest.raises(ValueError, match="read-only"):
        capi.uni20_negate(call.stream, call.tensors[0], call.tensors[0])


def test_oddly_aligned_and_byte_swapped_arrays_are_read_and_written(dtype, random):
    a = random(3, 3, dtype=dtype)
    size = dtype.itemsize
    arrays = [
        np.zeros(10 * size, "B")[k:][: 9 * size].view(dtype).reshape(3, 3) for k in (1, size // 2)
    ]
    arrays += [
        np.zeros((3, 3), [("x", dtype), ("pad", "B")])["x"],
        np.zeros((3, 3), dtype.newbyteorder()),
    ]
    for odd in arrays:
        uni20.copyto(odd, a)
        assert np.array_equal(odd, a)
        assert np.allclose(uni20.einsum("ij,jk", odd, odd), a @ a, atol=1e-5)


def test_a_complex_cupy_view_at_an_odd_double_is_read(gpu_kind, random):
    if gpu_kind.library != "cupy":
        pytest.skip("PyTorch refuses to make such a view")
    a = random(9)
    odd = gpu_kind.put(a)[1:].view("D")
    gpu_kind.check(uni20.einsum("i,j", odd, odd), np.outer(*[a[1:].view("D")] * 2))


def test_pytorchs_lazy_conjugate_and_negation_count(torch_kind, random):
    a = random(3, 3, dtype="D")
    x = torch_kind.put(a)
    torch_kind.check(uni20.einsum("ij,jk", x.mH, x), a.conj().T @ a)
    torch_kind.check(uni20.einsum("ij->ij", x.conj().imag), -a.imag)
    assert address_seen(x.mH) == x.data_ptr()


def test_a_tensor_that_needs_a_gradient_is_refused(torch_kind, random):
    torch = torch_kind.module
    plain, learned = torch_kind.put(random(2, 2)), torch_kind.put(random(2, 2)).requires_grad_()
    calls = [
        lambda: uni20.einsum("ij,jk", plain, learned),
        lambda: uni20.einsum("ij,jk", plain.float(), learned),
        lambda: uni20.linalg.svd(learned),
        lambda: uni20.copyto(learned, plain),
        lambda: (
            uni20.symmetric.identity(uni20.symmetric.Leg(uni20.symmetric.U1, {0: 1}))
            * learned[0, 0]
        ),
    ]
    for call in calls:
        with pytest.raises(uni20.GradientError):
            call()
    assert uni20.transpose(learned).requires_grad
    with torch.no_grad():
        assert torch.allclose(uni20.einsum("ij,jk", plain, learned), plain @ learned)
    with torch.autograd.forward_ad.dual_level(), pytest.raises(uni20.GradientError):
        uni20.einsum("ii", torch.autograd.forward_ad.make_dual(plain, plain))


def test_a_backward_pass_notices_a_write_to_what_it_saved(torch_kind, random):
    plain, learned = torch_kind.put(random(2)), torch_kind.put(random(2)).requires_grad_()
    loss = (plain * learned).sum()
    uni20.copyto(plain, 1.0)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_numbers_and_host_arrays_join_other_kinds(kind, random):
    a = random(3)
    kind.check(uni20.einsum(",i", 2.0, kind.put(a)), 2 * a)
    if kind.on_gpu:
        with pytest.raises(TypeError, match="must be in one place"):
            uni20.einsum("i,i", a, kind.put(a))
    else:
        kind.check(uni20.einsum("i,i", a, kind.put(a)), a @ a)
    with pytest.raises(TypeError, match="expected an array of"):
        uni20.einsum("i,i", kind.put(a), range(3))


def test_a_call_keeps_no_array_and_no_buffer(random):
    device, counters = uni20.Device("host"), [capi.uni20_device_counters() for _ in range(2)]
    a = random(3, 3)
    for each in counters:
        uni20.linalg.qr(uni20.einsum("ij,jk", a, a))
        for refused in (lambda x: uni20.einsum("ijk", x), lambda x: uni20.linalg.eigh(x[0])):
            with pytest.raises(ValueError):
                refused(a)
        gc.collect()
        capi.uni20_device_get_counters(each, device.handle)
    alive = weakref.ref(a)
    del a
    assert alive() is None and counters[0].buffers_live == counters[1].buffers_live


def test_threads_share_overlapping_views(kind, random):
    a = random(40, 20)
    x = kind.put(a)

    def work(start):
        return [uni20.einsum("ij,ik", x[start:], x[start:]) for _ in range(20)][-1]

    with ThreadPoolExecutor(4) as pool:
        for start, result in enumerate(pool.map(work, range(8))):
            kind.check(result, a[start:].T @ a[start:])


def test_other_threads_run_while_a_call_waits(gate):
    entered, streams, results = threading.Event(), [], []

    def work():
        with uni20.borrow(np.ones(1)) as call:
            streams.append(call._stream)
        entered.set()
        closed.wait()
        results.append(uni20.einsum("i,i", np.ones(3), np.ones(3)))

    closed, thread = threading.Event(), threading.Thread(target=work)
    thread.start()
    entered.wait()
    with gate(streams[0]):
        closed.set()
        thread.join(0.05)
        assert not results
    thread.join()
    assert results == [3]


def test_work_is_on_the_current_stream_and_the_host_does_not_wait(gpu_kind, gate, random):
    kind, a = gpu_kind, random(8, 8)
    theirs, native = kind.new_stream()
    source, x = kind.put(a), kind.put(0 * a)
    device = uni20.Device("cuda")
    kind.get(x)

    def work():
        x[...] = source
        return 2 * uni20.einsum("ij,jk", x, x)

    with device.adopt_stream(native, theirs) as stream, kind.on(theirs):
        work()  # loading a kernel may wait for the GPU
        x[...] = 0
        with gate(stream):
            result = work()
        kind.check(result, 2 * a @ a)


def test_a_cupy_stream_is_let_go_after_many_others(gpu_kind, random):
    a = random(4, 4)
    x, owners = gpu_kind.put(a), []
    gpu_kind.get(x)
    for _ in range(40):
        stream, _ = gpu_kind.new_stream()
        with gpu_kind.on(stream):
            gpu_kind.check(uni20.einsum("ij,jk", x, x), a @ a)
        owners.append(weakref.ref(stream))
    assert owners[0]() is None


FORKS = """
import os, numpy as np, uni20
kept = uni20.symmetric.identity(uni20.symmetric.Leg(uni20.symmetric.U1, {0: 2}))
if not os.fork():
    del kept
    try:
        uni20.einsum("i,i", np.ones(2), np.ones(2))
    except RuntimeError as error:
        print(error.status)
else:
    os.wait()
"""


def test_the_child_of_a_fork_is_told_why_it_cannot_go_on():
    done = subprocess.run([sys.executable, "-Wignore", "-c", FORKS], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("UNI20_ERROR_FORKED\n", "")


INTERRUPTS = """
import signal, numpy as np, uni20
a, h = np.ones((400, 400)).T, np.diag(np.arange(20.0))
calls = [lambda: uni20.krylov.exp(h.dot, -0.3, np.ones(20)), lambda: uni20.ascontiguousarray(a)]
for call in calls:
    call()  # NumPy imports some modules on first use, and Python may lose an interrupt in an import
armed = False
def interrupt(*_):
    global armed
    if armed:
        armed = False
        raise KeyboardInterrupt
signal.signal(signal.SIGALRM, interrupt)
for i in range(300):
    try:
        armed = True
        signal.setitimer(signal.ITIMER_REAL, 1e-5 * (1 + i % 50))
        calls[i % 3 > 0]()
        lost, armed = not armed, False
    except KeyboardInterrupt:
        continue
    assert not lost
signal.setitimer(signal.ITIMER_REAL, 0)
"""


def test_an_interrupt_reaches_the_caller_and_frees_no_array_that_is_in_use():
    unmapping = {**os.environ, "MALLOC_MMAP_THRESHOLD_": "131072"}
    subprocess.run([sys.executable, "-c", INTERRUPTS], env=unmapping, check=True)


def test_what_would_silently_lose_meaning_is_refused():
    masked = np.ma.array([1.0, 100], mask=[0, 1])
    with pytest.raises(TypeError, match="mask"):
        uni20.einsum("i,i", np.ones(2), masked)
    with pytest.raises(TypeError, match="int64"):
        uni20.ascontiguousarray(np.array([2**53 + 1, 3])[::-1])


@pytest.mark.filterwarnings("ignore")
def test_a_trace_is_refused(torch_kind):
    with pytest.raises(RuntimeError, match="cannot record"):
        torch_kind.module.jit.trace(uni20.sum, torch_kind.put([1.0, 2]))


def test_a_lazily_conjugated_output_is_written(torch_kind, random):
    a, x = random(3, dtype="D"), torch_kind.put(np.zeros(3, "D"))
    uni20.copyto(x.conj(), torch_kind.put(a[None]))
    torch_kind.check(x, a.conj())


@pytest.mark.filterwarnings("ignore")
def test_an_external_stream_may_be_destroyed_after_a_call(gpu_kind, random):
    runtime, a = pytest.importorskip("cupy").cuda.runtime, random(4, 4)
    native, x = runtime.streamCreate(), gpu_kind.put(a)
    with gpu_kind.on(gpu_kind.module.cuda.ExternalStream(native)):
        gpu_kind.check(uni20.einsum("ij,jk", x, x), a @ a)
    streams = _places.place_of(x)._streams._recent.values()
    assert native not in [stream.native for stream in streams]
    runtime.streamDestroy(native)
    uni20.Device("cuda").synchronize()
    uni20.empty_cache()
