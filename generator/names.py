"""The names that generated code cannot use. It is C, C++ and CUDA, beside the C library,
BLAS and LAPACK."""

import contextlib
import ctypes
import keyword
import re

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
    r"|FILENAME)_(MIN|MAX|WIDTH)|cuda[A-Z][a-z]+[A-Z]\w*"
)

RESERVED = {*KEYWORDS.split(), *MACROS.split(), *keyword.kwlist, "stream"}

# NAME.h would hide a header of that name.
HEADERS = """
alloca assert ctype dlfcn endian fcntl features fenv inttypes iso646 limits locale math pthread
sched stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string strings
syslimits tgmath threads uchar unistd wchar
blas cblas f77blas lapack lapacke
builtin_types channel_descriptor common_functions cooperative_groups cuda driver_functions
driver_types host_config host_defines library_types math_constants math_functions mma surface_types
texture_types vector_functions vector_types
"""

# What no shared library's symbols show: macros with arguments, and what C++ and CUDA declare.
DECLARED = """
fpclassify iscanonical iseqsig isfinite isgreater isgreaterequal isless islessequal islessgreater
isnormal issignaling issubnormal isunordered iszero offsetof signbit va_arg va_copy va_end va_list
va_start at_quick_exit atexit pthread_atfork CMPLX CMPLXF CMPLXL FILE main std
dim3 max min blockDim blockIdx gridDim threadIdx warpSize
"""

# These hold whether or not the library is installed on the machine that runs the generator.
LIBRARY_FAMILIES = re.compile(
    r"\w+_t|U?INT\w+_C|hto[bl]e\d+|[bl]e\d+toh"
    # BLAS and LAPACK: the C names, and the Fortran names of the usual routines.
    r"|(cblas|CBLAS|lapacke?|LAPACKE?|openblas|OPENBLAS|flexiblas|gotoblas)_\w+"
    r"|(i?[sdcz]{1,2}(amax|asum|axpb?y|copy|dot[cu]?|nrm2|rot[gm]*|scal|swap)|xerbla|lsame|ilaenv"
    r"|[sdcz](g[beg]|h[bep]|or|p[bopt]|s[bpty]|t[bpr]|un)(m[mv]|r2?[cku]?|s[mv]x?|s[dv]d|evd?"
    r"|(tr|qr|lq)[fis]|[gm]qr))_"
    # CUDA: the runtime, the driver and the libraries, then headers, vector types and mathematics.
    r"|(cu|cuda|nvtx)[A-Z]\w*|(cublas|cusolver|cusparse|curand|cufft)([A-Z]\w*|_api|_common|_v2)?"
    r"|cuda_(runtime(_api)?|device_runtime_api|profiler_api|[bf][fp]\d+|pipeline|occupancy)"
    r"|device_(\w*functions|launch_parameters|types)|(surface|texture)_indirect_functions"
    r"|sm_\d+_\w+|u?(char|short|int|long|longlong)[1-4]|(float|double)[1-4]|u?l{0,2}(min|max)"
    r"|(r?norm([34]d)?|normcdf(inv)?|r(sqrt|cbrt|hypot)|(sin|cos|sincos)pi|erfc?inv|erfcx"
    r"|cyl_bessel_i[01]|fdivide)f?"
)

# A lookup in one of these goes on to those that it needs, as from libm to libc.
SHARED_LIBRARIES = (
    "libm.so.6",
    "libopenblas.so.0",
    "libflexiblas.so.3",
    "libblas.so.3",
    "liblapack.so.3",
)


def is_reserved(name: str) -> bool:
    """Whether nothing in a spec may have the name."""
    return (
        name in RESERVED
        or name.lower().startswith("uni20")
        or re.fullmatch(r"(u?int\w+|size|ptrdiff|w?char\d*)_t", name) is not None
        or MACRO_FAMILIES.fullmatch(name) is not None
    )


def is_exported(library: str, name: str) -> bool:
    """Whether the shared library is installed, and has a symbol of this name."""
    with contextlib.suppress(OSError):
        return hasattr(ctypes.CDLL(library), name)
    return False


def is_library_name(name: str) -> bool:
    """Whether a function or a header of this name would clash with a library's, or replace it."""
    return (
        name in (*HEADERS.split(), *DECLARED.split())
        or LIBRARY_FAMILIES.fullmatch(name) is not None
        or any(is_exported(library, name) for library in SHARED_LIBRARIES)
    )
