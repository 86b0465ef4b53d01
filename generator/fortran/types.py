"""What C's constants and types are in Fortran."""

import re

from ..dtypes import DType
from ..headers import Api, HeaderError, Variable

INT, INT64, C_PTR = "integer(c_int)", "integer(c_int64_t)", "type(c_ptr)"

# Each with its zero. Fortran has no unsigned integers, so the signed one holds the bits.
BASIC_TYPES = {
    "bool": ("logical(c_bool)", ".false."),
    "char": ("character(kind=c_char)", "c_null_char"),
    "double": ("real(c_double)", "0"),
    "int": (INT, "0"),
    "int64_t": (INT64, "0"),
    "size_t": ("integer(c_size_t)", "0"),
    "uint64_t": (INT64, "0"),
}

# The last two would clash with the calls of their names.
C_ONLY_MACROS = {
    "UNI20_EMPTY",
    "UNI20_INLINE",
    "UNI20_SCOPED",
    "UNI20_VERSION",
    "UNI20_VERSION_STRING",
}


def constants(api: Api) -> dict[str, tuple[str, str]]:
    """Return the type and the value of each numeric macro and enumerator."""
    found = {}
    for name, body in api.macros.items():
        if not body or name.startswith("UNI20__") or name in C_ONLY_MACROS:
            continue
        if body == "INT64_MAX":
            found[name] = (INT64, "huge(0_c_int64_t)")
        elif re.fullmatch(r"0|[1-9]\d*", body):
            found[name] = (INT, body)
        else:
            raise HeaderError(f"{name} is neither a number nor in C_ONLY_MACROS")
    for enum in api.enums.values():
        found.update({name: (INT, value) for name, value in enum.items()})
    return found


def element_type(dtype: DType) -> str:
    """Return the type of one element."""
    kind = f"c_{dtype.real_ctype}"
    return f"complex({kind}_complex)" if dtype.is_complex else f"real({kind})"


def type_and_zero(api: Api, base: str, pointers: int) -> tuple[str, str]:
    """Return the type that is laid out as the C type is, and its zero."""
    if base == "function":
        return "type(c_funptr)", "c_null_funptr"
    if (base in api.handles and pointers == 1) or (base in api.structs and pointers == 0):
        return f"type({base})", f"{base}()"
    if pointers:
        return C_PTR, "c_null_ptr"
    if base in api.enums:
        return INT, "0"
    if base not in BASIC_TYPES:
        raise HeaderError(f"the type {base} has no Fortran form")
    return BASIC_TYPES[base]


def is_sized(api: Api, base: str) -> bool:
    """Return whether it is a struct that begins with its own size."""
    return base in api.structs and api.structs[base][0].name == "struct_size"


def component(api: Api, field: Variable) -> str:
    """Declare a field, which starts as zero. An array counts from 0, as axes do."""
    kind, zero = type_and_zero(api, field.base, field.pointers)
    bounds = f"(0:{field.length} - 1)" if field.length else ""
    return f"{kind} :: {field.name}{bounds} = {zero}"
