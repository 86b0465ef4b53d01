"""What a Fortran caller passes for each parameter of a C call."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..dtypes import DTYPES, DType
from ..headers import Api, Call, HeaderError, Variable
from .types import C_PTR, INT, INT64, element_type, is_sized, type_and_zero

# C's types do not tell what may be NULL. Besides these, any struct of options may.
OPTIONAL_EVERYWHERE = {
    "coefficients",
    "consumer",
    "discarded_weight",
    "done",
    "name",
    "producer",
    "statuses",
}
OPTIONAL = {
    ("uni20_sym_eigh", "spectrum"),
    ("uni20_sym_split", "spectrum"),
    ("uni20_sym_svd", "spectrum"),
    ("uni20_batch_create", "inputs"),
    ("uni20_batch_create_read_only", "y"),
    ("uni20_batch_create_sums", "weights"),
    ("uni20_buffer_partition", "offsets"),
    ("uni20_einsum_new", "scope"),
    ("uni20_svd_low_rank", "iterations"),
    ("uni20_svd_low_rank", "residual"),
}

# A call that returns one of these keeps its arguments' addresses in it.
KEEPERS = {"uni20_request", "uni20_scalar"}


@dataclass(frozen=True)
class Argument:
    """One argument of a procedure, and the Fortran that hands it to C."""

    name: str  # empty if the caller passes nothing
    dummy: str  # its type and attributes
    c_dummy: str  # the same in the interface to C; empty if C does not get it
    actual: str
    shape: str = ""
    c_shape: str = ""
    local: str = ""
    before: str = ""
    checks: tuple[str, ...] = ()  # statuses
    after: str = ""


def count_of(call: Call) -> Variable | None:
    """Return the parameter that gives the length of the call's arrays."""
    counts = (p for p in call.parameters if p.name in ("count", "rank") and not p.pointers)
    return next(counts, None)


def is_optional(api: Api, call: Call, p: Variable) -> bool:
    """Return whether the parameter may be NULL."""
    listed = p.name in OPTIONAL_EVERYWHERE or (call.name, p.name) in OPTIONAL
    return p.pointers > 0 and (listed or (p.const and is_sized(api, p.base)))


def is_address(api: Api, p: Variable) -> bool:
    """Return whether it points to what Fortran cannot look into."""
    opaque = p.base in ("void", "function", "FILE", *api.handles) or p.base.startswith("struct ")
    return opaque and p.pointers == 1


def takes_table(call: Call) -> bool:
    """Return whether its extents are a matrix, with a column for each of the table's rows."""
    return any(p.base == "uni20_block_table" for p in call.parameters)


def table_argument(call: Call, p: Variable) -> Argument | None:
    """Return a table's extents or coefficients, or a number that their shape gives."""
    where = f"'{call.name}', '{p.name}'"
    if p.name == "count":
        return Argument("", "", f"{INT64}, value", "size(extents, 2, c_int64_t)")
    if p.name == "rank":
        return Argument("", "", f"{INT}, value", "size(extents, 1, c_int)")
    if p.name == "extents":
        dummy = f"{INT64}, intent(in)"
        any_rank = any(other.name == "rank" for other in call.parameters)
        checks = () if any_rank else (f"table_check({where}, 3, size(extents, 1))",)
        return Argument(p.name, dummy, dummy, p.name, "(:, :)", "(*)", checks=checks)
    if p.name == "coefficients":
        dummy = "complex(c_double_complex), intent(in), optional"
        checks = (f"table_check({where}, size(extents, 2), array={p.name})",)
        return Argument(p.name, dummy, dummy, p.name, "(:)", "(*)", checks=checks)
    return None


def is_array(api: Api, call: Call, p: Variable) -> bool:
    """Beside a count, an input is an array, and so is an output whose name is a plural."""
    if p.pointers != 1 or is_address(api, p) or is_sized(api, p.base) or p.base == "char":
        return False
    if takes_table(call):
        return False
    counted = count_of(call) is not None and (p.const or p.name.endswith("s"))
    return counted or p.name.endswith("_labels")


def leading_array(api: Api, call: Call) -> str:
    """Return the name of the array whose length the others must have."""
    arrays = [p for p in call.parameters if is_array(api, call, p)]
    required = [p for p in arrays if not is_optional(api, call, p)]
    if not required:
        raise HeaderError("it has a count, but no array to take it from")
    return next((p for p in required if p.const), required[0]).name


def plain(api: Api, call: Call, p: Variable) -> Argument:
    """Return the argument that is nearest to C's."""
    if p.length:
        raise HeaderError(f"{p.name} is declared as an array")
    if takes_table(call) and (argument := table_argument(call, p)):
        return argument
    optional = ", optional" if is_optional(api, call, p) else ""
    if p.pointers == 0 or is_address(api, p):
        return by_value(api, call, p)
    if p.base == "char" and p.const and p.pointers == 1:
        return string(p.name, optional)
    kind = type_and_zero(api, p.base, p.pointers - 1)[0]
    if call.result.base in KEEPERS:
        # Only a TARGET may be passed for such a pointer, so the compiler refuses a temporary.
        return Argument(
            p.name, f"{kind}, pointer, intent(in)", f"{C_PTR}, value", f"c_loc({p.name})"
        )
    # A refused call leaves its outputs alone, which INTENT(OUT) would not. Without TARGET, a
    # compiler may assume that C keeps none of the addresses in a struct.
    dummy = f"{kind}, intent({'in' if p.const else 'inout'}){optional}"
    dummy += ", target" if p.base in api.structs else ""
    argument = Argument(p.name, dummy, dummy, p.name)
    if is_array(api, call, p):
        return replace(argument, shape="(:)", c_shape="(*)", checks=length_checks(api, call, p))
    if p.base not in api.structs and p.pointers == 1 and (p.const or p.base == "char"):
        raise HeaderError(f"the length of {p.name} is unknown")
    return argument


def by_value(api: Api, call: Call, p: Variable) -> Argument:
    """Return a number, a struct, a handle or an address."""
    kind = type_and_zero(api, p.base, p.pointers)[0]
    value = f"{kind}, value"
    if p == count_of(call):
        return Argument("", "", value, f"size({leading_array(api, call)}, kind={kind[8:-1]})")
    if p.base in api.handles:
        return handle(p.name, kind, is_optional(api, call, p))
    if p.base == "uni20_order":
        return Argument(p.name, f"{kind}, intent(in), optional", value, f"order_of({p.name})")
    if p.base == "bool":
        return Argument(p.name, "logical, intent(in)", value, f"logical({p.name}, c_bool)")
    return Argument(p.name, value if p.pointers else f"{kind}, intent(in)", value, p.name)


def handle(name: str, kind: str, optional: bool) -> Argument:
    """Return a handle. An absent one is NULL, as a variable of its type is at first."""
    argument = Argument(name, f"{kind}, intent(in)", f"{C_PTR}, value", f"{name}%ptr")
    if not optional:
        return argument
    return replace(
        argument,
        dummy=f"{argument.dummy}, optional",
        actual=f"{name}_for_c%ptr",
        local=f"{kind} :: {name}_for_c",
        before=f"if (present({name})) {name}_for_c = {name}",
    )


def string(name: str, optional: str) -> Argument:
    """Return a string, which loses its trailing blanks."""
    dummy, c_dummy = "character(*), intent(in)", "character(kind=c_char), intent(in)"
    terminated = f"trim({name})//c_null_char"
    argument = Argument(name, dummy + optional, c_dummy + optional, terminated, c_shape="(*)")
    return converted(argument, "character(:, c_char)", terminated)


def converted(argument: Argument, kind: str, value: str) -> Argument:
    """Hand C another value. For an absent argument it stays unallocated, which C sees as NULL."""
    if "optional" not in argument.dummy:
        return replace(argument, actual=value)
    copy = f"{argument.name}_for_c"
    return replace(
        argument,
        actual=copy,
        local=f"{kind}, allocatable :: {copy}{argument.shape}",
        before=f"if (present({argument.name})) allocate ({copy}, source={value})",
    )


def length_checks(api: Api, call: Call, p: Variable) -> tuple[str, ...]:
    """Return what ensures that C will not run off the end of an array."""
    where = f"'{call.name}', '{p.name}'"
    if p.name.endswith("_labels"):
        return (f"labels_check({where}, size({p.name}), {p.name.removesuffix('_labels')})",)
    leader = leading_array(api, call)
    return () if p.name == leader else (f"length_check({where}, {p.name}, '{leader}', {leader})",)


def narrowed(argument: Argument) -> Argument:
    """Take a C int where C takes a 64-bit input."""
    if not argument.dummy.startswith(f"{INT64}, intent(in)"):
        return argument
    narrow = replace(argument, dummy=argument.dummy.replace(INT64, INT))
    return converted(narrow, INT64, f"int({argument.name}, c_int64_t)")


def scalar_forms(argument: Argument) -> dict[str, Argument]:
    """Return a uni20_scalar, and each kind of number that may stand for it."""
    forms = {"scalar": argument}
    for dtype in DTYPES:
        actual = f"scalar_of(cmplx({argument.name}, kind=c_double_complex))"
        dummy = f"{element_type(dtype)}, intent(in)"
        forms[dtype.name] = replace(argument, dummy=dummy, actual=actual)
    return forms


def host_value(p: Variable, dtype: DType) -> Argument:
    """Return one element on the host."""
    dummy = f"{element_type(dtype)}, intent({'in' if p.const else 'inout'})"
    return Argument(p.name, dummy, dummy, p.name)


def fill_value(kind: str) -> Argument:
    """Return a number of any kind, which is rounded to the dtype of the tensor that it fills."""
    return Argument(
        "value",
        f"{kind}, intent(in)",
        f"{C_PTR}, value",
        "c_loc(element)",
        local="complex(c_double_complex), target :: element",
        checks=("element_check(element, cmplx(value, kind=c_double_complex), dst)",),
    )


def host_array(call: Call, p: Variable, dtype: DType, tensor: str) -> Argument:
    """Return the array of a transfer. One that outlasts the call must not be a packed copy."""
    checks = [f"array_check('{call.name}', shape({p.name}, c_int64_t), {tensor})"]
    dummy = f"{host_value(p, dtype).dummy}, target, contiguous"
    if call.name.endswith("_async"):
        checks.insert(0, f"packing_check_{dtype.name}('{call.name}', {p.name})")
        dummy = f"{element_type(dtype)}, pointer, intent(in), asynchronous"
    actual = f"address_of({p.name})"
    return Argument(p.name, dummy, f"{C_PTR}, value", actual, "(..)", checks=tuple(checks))


def leased_array(call: Call, dtype: DType) -> Argument:
    """Return the pointer that an acquire sets. A failed acquire leaves its access empty."""
    return Argument(
        "array",
        f"{element_type(dtype)}, pointer, intent(inout)",
        c_dummy="",
        actual="",
        shape="(..)",
        before="access = uni20_access()",
        checks=(f"pointer_check('{call.name}', rank(array), tensor)",),
        after=f"if (outcome == UNI20_OK) call point_{dtype.name}(array, access%span)",
    )
