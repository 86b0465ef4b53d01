"""The C compiler checks the binding's constants, structs and prototypes against the headers."""

import ctypes
import os
import re
import shlex
import subprocess

import harness

from uni20 import abi, capsule  # isort: skip

C_NAMES = {
    ctypes.c_bool: "bool",
    ctypes.c_double: "double",
    ctypes.c_int: "int",
    ctypes.c_int64: "int64_t",
    ctypes.c_uint64: "uint64_t",
}


def compile_c(source, *options):
    flags = ["-std=c11", "-Iinclude", f"-I{harness.ROOT}/include", *options]
    command = [*shlex.split(os.environ.get("CC", "cc")), *flags, "-xc", "-"]
    command += shlex.split(os.environ.get("DLPACK_CPPFLAGS", ""))
    source = "#include <stddef.h>\n#include <uni20/uni20.h>\n" + source
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_in_c(claims, prelude=""):
    assert claims
    lines = [f'_Static_assert({claim}, "{claim}");\n' for claim in claims]
    compile_c(prelude + "".join(lines), "-fsyntax-only")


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


def passed_alike(declaration, kind):
    """A claim that ctypes passes `kind` as C passes the declared type."""
    if "*" in declaration:
        is_pointer = kind in (ctypes.c_void_p, ctypes.c_char_p) or hasattr(kind, "contents")
        return f"{int(is_pointer)} /* {declaration} is a pointer */"
    c_type, ours = declaration.split()[0], C_NAMES.get(kind, kind.__name__)
    if ours == "int":  # an enum too
        return f"sizeof({c_type}) == sizeof(int) && ({c_type})1 / 2 == 0"
    return f"__builtin_types_compatible_p({c_type}, {ours})"


def test_the_librarys_constants_and_structs():
    structs = [value for name, value in vars(abi).items() if name.startswith("uni20_")]
    check_in_c(constants(abi, "UNI20_") + [claim for each in structs for claim in layout(each)])


def test_the_librarys_prototypes():
    headers = compile_c("", "-E", "-P")
    checked = {name: (ctypes.c_int, *types) for name, types in abi.CHECKED_CALLS.items()}
    claims = []
    for name, types in {**checked, **abi.PLAIN_CALLS}.items():
        result, arguments = re.search(rf"^(\w[\w *]*)\b{name}\(([^;]*)\);", headers, re.M).groups()
        declared = [result, *(" ".join(each.split()) for each in arguments.split(","))]
        declared = [each for each in declared if each != "void"]
        assert len(declared) == len(types), name
        assert (result.strip() == "uni20_status") == (name in checked), name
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
