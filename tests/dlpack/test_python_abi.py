"""The C compiler checks the binding's constants, structs and prototypes against the headers."""

import ctypes
import os
import shlex
import subprocess
import sys
from pathlib import Path

import harness

sys.path.insert(0, str(harness.ROOT))

from uni20 import abi, capsule

from generator.headers import read_api

C_NAMES = {
    ctypes.c_bool: "bool",
    ctypes.c_double: "double",
    ctypes.c_int: "int",
    ctypes.c_int64: "int64_t",
    ctypes.c_uint64: "uint64_t",
}


def check_in_c(claims, prelude=""):
    assert claims
    flags = ["-std=c11", "-Iinclude", f"-I{harness.ROOT}/include", "-fsyntax-only"]
    command = [*shlex.split(os.environ.get("CC", "cc")), *flags, "-xc", "-"]
    command += shlex.split(os.environ.get("DLPACK_CPPFLAGS", ""))
    source = "#include <stddef.h>\n#include <uni20/uni20.h>\n" + prelude
    source += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def constants(module, prefix):
    return [f"{name} == {value}" for name, value in vars(module).items() if name.startswith(prefix)]


def layout(struct):
    name = struct.__name__
    claims = [f"sizeof({name}) == {ctypes.sizeof(struct)}"]
    claims += [f"_Alignof({name}) == {ctypes.alignment(struct)}"]
    for member, kind in struct._fields_:
        claims += [f"offsetof({name}, {member}) == {getattr(struct, member).offset}"]
        claims += [f"sizeof((({name} *)0)->{member}) == {ctypes.sizeof(kind)}"]
    return claims


def passed_alike(declared, kind):
    """A claim that ctypes passes `kind` as C passes the declared type."""
    if declared.pointers:
        is_pointer = kind in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(kind, "contents")
        return f"{int(is_pointer)} /* {declared.name} is a pointer */"
    c_type, ours = declared.base, C_NAMES.get(kind, kind.__name__)
    if ours == "int":  # an enum too
        return f"sizeof({c_type}) == sizeof(int) && ({c_type})1 / 2 == 0"
    return f"__builtin_types_compatible_p({c_type}, {ours})"


def test_the_librarys_constants_and_structs():
    structs = [value for name, value in vars(abi).items() if name.startswith("uni20_")]
    check_in_c(constants(abi, "UNI20_") + [claim for each in structs for claim in layout(each)])


def test_the_librarys_prototypes():
    calls = read_api([Path("include"), harness.ROOT / "include"]).calls
    checked = {name: (ctypes.c_int, *types) for name, types in abi.CHECKED_CALLS.items()}
    claims = []
    for name, types in {**checked, **abi.PLAIN_CALLS}.items():
        result = calls[name].result
        declared = [result] if result.pointers or result.base != "void" else []
        declared += calls[name].parameters
        assert len(declared) == len(types), name
        assert (result.base == "uni20_status") == (name in checked), name
        claims += map(passed_alike, declared, types)
    check_in_c(claims)


def check_dlpack(feature, claims):
    if not harness.built_with(feature):
        raise harness.Skip(f"UNI20_WITH_{feature} is 0")
    prelude = "#include <dlpack/dlpack.h>\n"
    check_in_c(
        claims, prelude + "#define DLManagedTensorVersioned struct DLManagedTensorVersioned\n"
    )


def test_dlpacks_unversioned_form():
    check_dlpack("DLPACK", constants(capsule, "kDL") + layout(capsule.DLManagedTensor))


def test_dlpacks_versioned_form():
    claims = constants(capsule, "DLPACK_") + layout(capsule.DLManagedTensorVersioned)
    check_dlpack("DLPACK_VERSIONED", claims)


harness.run_tests(globals())
