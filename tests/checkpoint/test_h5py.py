"""Files between h5py and the library, through tests/checkpoint/resave. It prints TAP."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "dlpack"))

from harness import ROOT, Skip, built_with, run_tests, skip_all

if not built_with("HDF5"):
    skip_all("the library was built without HDF5")
try:
    import h5py
    import numpy as np
except ImportError:
    skip_all("h5py is missing")

RESAVE = Path("tests/checkpoint/resave").resolve()
FORMAT1 = ROOT / "tests/checkpoint/format1.h5"
SOURCE, COPY = "source.h5", "copy.h5"
RANDOM = np.random.default_rng(1)


class Outcome(NamedTuple):
    lines: dict[str, str]
    tensor_bytes: int
    process_bytes: int


def resave(*items: str) -> Outcome:
    """The library must print nothing, whatever is wrong with the file."""
    run = subprocess.run(
        [RESAVE, SOURCE, COPY, *items], capture_output=True, text=True, check=False
    )
    assert run.returncode in (0, 1) and not run.stderr, run
    *lines, last = run.stdout.splitlines()
    assert len(lines) == len(items), run
    tensor_bytes, kilobytes = map(int, last.split())
    return Outcome(dict(zip(items, lines)), tensor_bytes, 1024 * kilobytes)


def expect(outcomes: dict[str, str]) -> Outcome:
    """Each item has a status, and after it some words of its message."""
    outcome = resave(*outcomes)
    for item, wanted in outcomes.items():
        status, _, words = wanted.partition(" ")
        line = outcome.lines[item]
        assert line.split()[0].endswith(status) and words in line, (item, line)
    return outcome


def values(shape: tuple[int, ...], dtype: str) -> "np.ndarray":
    """Few distinct values, so that they compress."""
    parts = RANDOM.integers(-4, 4, (2, *shape)) / 8
    return np.asarray(parts[0] + 1j * parts[1] if "c" in dtype else parts[0]).astype(dtype)


def check_copies(arrays: dict[str, "np.ndarray"]) -> None:
    expect({f"dense:{name}": "OK" for name in arrays})
    with h5py.File(COPY) as copy:
        assert copy.attrs["uni20_format"] == 1
        for name, array in arrays.items():
            assert copy[name].dtype == array.dtype.newbyteorder("<"), name
            assert copy[name].shape == array.shape and np.array_equal(copy[name], array), name


def test_arrays_pass_both_ways_in_any_byte_order_and_storage() -> None:
    ways = [
        {},
        {"chunks": (7, 3, 50)},
        {"chunks": (100, 1, 7), "maxshape": (None, None, 200)},
        {"compression": "gzip", "shuffle": True, "fletcher32": True},
        {"compression": "lzf"},
        {"compression": "lzf", "shuffle": True, "fletcher32": True, "chunks": (9, 5, 101)},
    ]
    arrays = {}
    with h5py.File(SOURCE, "w") as file:
        for dtype in (order + kind for order in "<>" for kind in ("f4", "f8", "c8", "c16")):
            for number, way in enumerate(ways):
                name = f"{dtype}/{number}"
                arrays[name] = values((20, 5, 101), dtype)
                arrays[name][3:9] = 0
                file.create_dataset(name, data=arrays[name], **way)
            for shape in [(), (1,), (0, 3)]:
                file[f"{dtype}/{shape}"] = arrays[f"{dtype}/{shape}"] = values(shape, dtype)
    check_copies(arrays)


def test_odd_but_valid_arrays_load() -> None:
    arrays = {"tiny chunks": values((70, 50), "f8"), "long rows": values((2, 1100000), "f8")}
    with h5py.File(SOURCE, "w", userblock_size=512) as file:
        file.create_dataset("tiny chunks", data=arrays["tiny chunks"], chunks=(1, 2))
        file["long rows"] = arrays["long rows"]
        file.create_dataset("unwritten", (4, 5), "f4", fillvalue=3)
        file["soft"] = h5py.SoftLink("/tiny chunks")
    check_copies({**arrays, "soft": arrays["tiny chunks"], "unwritten": np.full((4, 5), 3, "f4")})


def test_attributes_pass_both_ways() -> None:
    given = {"a": np.int8(-3), "b": np.array([2.5], ">f4"), "c": "spin ½", "d": np.bytes_(b"fixed")}
    with h5py.File(SOURCE, "w") as file:
        file.attrs.update(given, huge=np.uint64(2**63), two=[1, 2])
        file.attrs.update(long="x" * 4096, long_fixed=np.bytes_(b"x" * 5000))
    expect(
        {
            **dict.fromkeys(["integer:a", "real:b", "text:c", "text:d"], "OK"),
            **dict.fromkeys(["integer:huge", "text:long", "text:long_fixed"], "OVERFLOW"),
            "integer:two": "DTYPE is not one integer",
        }
    )
    with h5py.File(COPY) as copy:
        wanted = {"uni20_format": 1, "a": -3, "b": 2.5, "c": "spin ½".encode(), "d": b"fixed"}
        assert dict(copy.attrs) == wanted


def test_arrays_of_other_types_are_refused() -> None:
    types = ["i8", "f2", "?", "S4", [("r", "f4"), ("i", "f8")], [("x", "f8"), ("y", "f8")]]
    with h5py.File(SOURCE, "w") as file:
        for number, dtype in enumerate(types):
            file[str(number)] = np.zeros(3, dtype)
        file["null"] = h5py.Empty("f8")
    refusals = {f"dense:{number}": "DTYPE does not hold f32" for number in range(len(types))}
    expect({**refusals, "dense:null": "BAD_FILE has no shape"})


def test_a_newer_or_impossible_format_is_named() -> None:
    cases = {
        2: "UNSUPPORTED format 2, from a newer",
        0: "BAD_FILE format 0",
        "1": "BAD_FILE integer",
    }
    for number, wanted in cases.items():
        with h5py.File(SOURCE, "w") as file:
            file.attrs["uni20_format"] = number
        expect({"dense:x": wanted})


def test_a_file_cannot_lead_to_another() -> None:
    """Opening the pipe would hang."""
    os.mkfifo("pipe")
    with h5py.File(SOURCE, "w") as file:
        file["link"] = h5py.ExternalLink("pipe", "/")
        file["soft"] = h5py.SoftLink("/link/x")
        file["loop"] = h5py.SoftLink("/loop")
        file.create_dataset("external", (4,), "f8", external=[("pipe", 0, 32)])
        layout = h5py.VirtualLayout((4,), "f8")
        layout[:] = h5py.VirtualSource("pipe", "x", (4,))
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("plug-in", (4,), "f8", compression=32001, allow_unknown_filter=True)
    links = dict.fromkeys(["dense:link", "dense:link/x", "dense:soft"], "BAD_FILE another file")
    expect(
        {
            **links,
            "dense:loop": "BAD_FILE",
            "dense:external": "BAD_FILE external storage",
            "dense:virtual": "BAD_FILE virtual storage",
            "dense:plug-in": "UNSUPPORTED unknown filter 32001",
        }
    )


def test_what_a_small_file_claims_is_refused_before_it_is_allocated() -> None:
    with h5py.File(SOURCE, "w") as file:
        file.create_dataset("plain", (10**5, 10**4), "f8")
        file.create_dataset("chunked", (10**6, 10**6), "f8", chunks=(10, 10))[0, 0] = 1
        file.create_dataset("vast", (2**40, 2**21), "f8", chunks=(10, 10))
        file.create_dataset(
            "one chunk", (4,), "f8", maxshape=(None,), chunks=(10**8,), shuffle=True
        )
    outcome = expect(
        {
            "dense:plain": "BAD_FILE holds only 0 bytes",
            "dense:chunked": "BAD_FILE holds only 800 bytes",
            "dense:vast": "BAD_FILE impossible extents",
            "dense:one chunk": "OVERFLOW the limit is 256 MiB",
        }
    )
    assert outcome.tensor_bytes == 0


def test_the_manuals_reader_gives_the_symmetric_tensors_of_old_and_new_files() -> None:
    """tests/checkpoint/test_format1.c describes the tensors."""
    manual = (ROOT / "docs/checkpoints.md").read_text(encoding="utf-8")
    scope = {"np": np}
    exec(re.findall(r"```python\n(def to_dense.*?)```", manual, re.DOTALL)[0], scope)
    charges = np.array([[1, 2], [1, 2], [0, 0], [-1, 1], [-1, 1], [-1, 1], [0, 1]])
    total = charges[:, None, None] + charges[None, :, None] - charges[None, None, :]
    numbers = np.arange(7**3).reshape(7, 7, 7) + 0.5j
    wanted = np.where((total[..., 0] == 0) & (total[..., 1] % 3 == 1), numbers, 0)
    shutil.copyfile(FORMAT1, SOURCE)
    expect(dict.fromkeys(["sym:mps/site", "sym:number", "sym:no blocks"], "OK"))
    for name in (SOURCE, COPY):
        with h5py.File(name) as file:
            assert np.array_equal(scope["to_dense"](file["mps/site"]), wanted)
            assert scope["to_dense"](file["number"]) == 2.5
            assert np.array_equal(scope["to_dense"](file["no blocks"]), np.zeros(7))


def test_a_symmetric_tensor_that_contradicts_itself_is_refused_with_the_cause() -> None:
    """Each case replaces a dataset, or one of its elements, or with None deletes it."""
    cases = [
        ("data", None, np.zeros(5), "has data of the extents (5"),
        ("data", None, np.zeros(5, int), "does not hold f32"),
        ("leg0", (0, 0), 10**9, "but its legs need"),
        ("leg0", (0, 0), 2**62, "64 bits"),
        ("leg1", (2, 0), -3, "sector of extent -3"),
        ("leg1", (0, 1), 2**40, "must be from"),
        ("leg2", (3, 2), 0, "charge (0, 0)"),
        ("leg2", None, None, 'leg2" in source.h5 does not exist'),
        ("leg2", None, np.ones((4, 2), int), "needs (4, 3)"),
        ("charge", 0, 1, "but its legs need"),
        ("charge", None, [0], 'charge" in source.h5 has the extents (1'),
        ("moduli", 1, 1, "is not valid"),
        ("moduli", None, np.zeros(9, int), "needs (8"),
        ("fermionic", 1, 1, "is not valid"),
        ("directions", 0, 0, "gives leg 0 no direction"),
        ("rows", (), 4, "from 0 to 3"),
        ("rows", (), 2, "belongs elsewhere"),
        ("blocks", (1, 0), 1000, "row 1: that block belongs elsewhere"),
        ("blocks", (0, 1), 1, "is forbidden"),
        ("blocks", (0, 1), 4, "from 0 to 3"),
        ("blocks", None, np.zeros((1, 7), int), "the rest of the tensor needs"),
        ("blocks", None, h5py.ExternalLink("x", "y"), "another file"),
    ]
    with h5py.File(FORMAT1) as old, h5py.File(SOURCE, "w") as file:
        for number, (part, index, value, _) in enumerate(cases):
            old.copy("mps/site", file, str(number))
            group = file[str(number)]
            if index is not None:
                group[part][index] = value
                continue
            del group[part]
            if value is not None:
                group[part] = value
        file.create_group("later").attrs["uni20_kind"] = "su2"
    refusals = {f"sym:{number}": f"BAD_FILE {case[-1]}" for number, case in enumerate(cases)}
    outcome = expect({**refusals, "sym:later": 'UNSUPPORTED unknown kind "su2"'})
    assert outcome.tensor_bytes == 0


def test_a_bad_lzf_stream_is_refused() -> None:
    streams = [b"\x1fshort", b"\x00a\x20\x05", b"\x00a\xe0\xff\x00", b"\x00a\xe0"]
    with h5py.File(SOURCE, "w") as file:
        for number, stream in enumerate(streams):
            array = file.create_dataset(str(number), (8,), "f8", chunks=(8,), compression="lzf")
            array.id.write_direct_chunk((0,), stream)
    expect({f"dense:{number}": "BAD_FILE damaged" for number in range(len(streams))})


def test_host_memory_does_not_grow_with_the_tensor() -> None:
    if b"san_init" in RESAVE.read_bytes():
        raise Skip("a sanitizer's own memory grows")
    extras = []
    for size in (2_500_000, 15_000_000):
        with h5py.File(SOURCE, "w") as file:
            file.create_dataset("x", (size,), "f8")[-1] = 1
        outcome = expect({"dense:x": "OK"})
        extras.append(outcome.process_bytes - outcome.tensor_bytes)
    assert 0 < extras[1] < extras[0] + 8e6, extras


def test_a_kill_leaves_the_last_good_file_and_the_next_save_tidies_up() -> None:
    """Writing past the limit on a file's size kills the process, in the middle of that write."""
    old = values((5,), "f8")
    with h5py.File(COPY, "w") as file:
        file["x"] = old
    with h5py.File(SOURCE, "w") as file:
        file["x"] = new = values((400000,), "f8")
    for size in (0, 100, 1500000, 3200000):

        def limit(size: int = size) -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        command = [RESAVE, SOURCE, COPY, "dense:x"]
        run = subprocess.run(command, preexec_fn=limit, capture_output=True, check=False)
        assert run.returncode == -signal.SIGXFSZ, run
        with h5py.File(COPY) as file:
            assert np.array_equal(file["x"], old)
    assert Path(f"{COPY}.uni20-partial").exists()
    check_copies({"x": new})
    assert not list(Path().glob("*partial"))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    run_tests(globals())
