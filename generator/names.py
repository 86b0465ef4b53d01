"""The names that generated code cannot use. It is C, C++ and CUDA, beside the C library."""

import ctypes
import keyword
import re

from .expression import FUNCTIONS

KEYWORDS = """
alignas alignof and_eq asm auto bitand bitor bool case catch char co_await co_return co_yield compl
concept const const_cast consteval constexpr constinit decltype default defined delete do double
dynamic_cast enum explicit export extern false float friend goto inline int long mutable namespace
new noexcept not_eq nullptr operator or_eq private protected public register reinterpret_cast
requires restrict short signed sizeof static static_assert static_cast struct switch template this
thread_local throw true typedef typeid typename typeof typeof_unqual union unsigned using virtual
void volatile xor xor_eq
"""

# Of the compilers and the usual headers.
MACROS = """
BUFSIZ BYTE_ORDER BIG_ENDIAN LITTLE_ENDIAN EOF I INFINITY L_ctermid L_cuserid L_tmpnam MAXFLOAT NAN
NULL P_tmpdir complex errno linux math_errhandling stderr stdin stdout unix
"""
MACRO_FAMILIES = re.compile(
    r"(L?DBL|FLT|FP|MATH|SEEK|EXIT|RENAME|CUDA|CUDART)_\w+|(HUGE_VAL|SNAN)\w*|DECIMAL_DIG"
    r"|M_(E|PI|PI_[24]|[12]_PI|LN\d+|LOG\d+E|SQRT\w+|2_SQRTPI)([lf]|f\d+x?)?"
    r"|(U?INT\w*|U?L?LONG|[SU]?CHAR|U?SHRT|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC|RAND|TMP|PATH|FOPEN"
    r"|FILENAME)_(MIN|MAX|WIDTH)"
)

RESERVED = {*KEYWORDS.split(), *MACROS.split(), *keyword.kwlist, *FUNCTIONS, "stream"}

# What the C library's symbols do not show: headers, which the operation's own would hide, macros
# with arguments, and what C++ and CUDA declare.
LIBRARY_NAMES = """
alloca ctype endian features limits math stdarg stdbool stddef stdint stdio stdlib string strings
fpclassify iscanonical iseqsig isfinite isgreater isgreaterequal isless islessequal islessgreater
isnormal issignaling issubnormal isunordered iszero offsetof signbit va_arg va_copy va_end va_list
va_start atexit FILE main std cuda dim3 max min norm normf rsqrt rsqrtf
"""


def is_reserved(name: str) -> bool:
    """Whether nothing in a spec may have the name."""
    return (
        name in RESERVED
        or name.lower().startswith("uni20")
        or re.fullmatch(r"(u?int\w+|size|ptrdiff|w?char\d*)_t", name) is not None
        or MACRO_FAMILIES.fullmatch(name) is not None
    )


def is_library_name(name: str) -> bool:
    """Whether a function of this name would clash with the C library's, or silently replace it."""
    # A lookup in libm goes on to libc.
    return (
        name in LIBRARY_NAMES.split()
        or name.endswith("_t")
        or hasattr(ctypes.CDLL("libm.so.6"), name)
    )
