"""The table of the library's elementwise operations. Run as a module, it lists their names."""

from .operation import Operation, Parameter

OUT = Parameter("out", "output")
X = Parameter("x", "input")
Y = Parameter("y", "input")
ALPHA = Parameter("alpha", "scalar")

OPERATIONS = (
    Operation("copy", (OUT, X), "x", types="bitwise"),
    Operation("fill", (OUT, Parameter("value", "scalar")), "value", types="bitwise"),
    Operation("scale", (OUT, ALPHA, X), "alpha*x"),
    Operation(
        "axpby",
        (Parameter("y", "output"), ALPHA, X, Parameter("beta", "scalar")),
        "alpha*x + times(beta, y)",
        "times(beta, y) is beta*y, except that a zero beta ignores y, which may then hold NaNs.",
        if_last_scalar_is_zero="scale",
    ),
    Operation("add", (OUT, X, Y), "x + y"),
    Operation("subtract", (OUT, X, Y), "x - y"),
    Operation("multiply", (OUT, X, Y), "x*y"),
    Operation(
        "multiply_real",
        (OUT, X, Parameter("r", "input", real=True)),
        "x*r",
        "For example, broadcast singular values as `r` to multiply them into a complex tensor.",
    ),
    Operation(
        "divide", (OUT, X, Y), "x/y", "No step overflows or underflows unless the result does."
    ),
    Operation("negate", (OUT, X), "-x"),
    Operation("square", (OUT, X), "x*x"),
    Operation("reciprocal", (OUT, X), "1/x"),
    Operation(
        "sqrt",
        (OUT, X),
        "sqrt(x)",
        "This is the principal root. In a real dtype, the root of a negative number is a NaN.",
    ),
    Operation("exp", (OUT, X), "exp(x)"),
    Operation(
        "log",
        (OUT, X),
        "log(x)",
        "This is the principal value of the natural logarithm. In a real dtype, the logarithm of a"
        " negative number is a NaN.",
    ),
    Operation(
        "power",
        (OUT, X, Parameter("exponent", "scalar", real=True)),
        "x**exponent",
        "This is the principal value. In a real dtype, a negative number gives a NaN unless the"
        " exponent is whole.",
    ),
    Operation(
        "regularized_inverse",
        (OUT, X, Parameter("cutoff", "scalar", real=True)),
        "where(abs(x) <= cutoff, 0, 1/x)",
        "For example, this inverts singular values and drops the small ones. A NaN stays a NaN.",
    ),
    Operation(
        "clamp",
        (
            Parameter("out", "output", real=True),
            Parameter("x", "input", real=True),
            Parameter("low", "scalar", real=True),
            Parameter("high", "scalar", real=True),
        ),
        "min(max(x, low), high)",
        "A NaN in any of the three gives a NaN. For no bound on one side, pass an infinity.",
    ),
    Operation(
        "abs",
        (Parameter("out", "output", real=True), X),
        "abs(x)",
        "No step overflows or underflows unless the result does.",
    ),
    Operation(
        "conj_in_place",
        (Parameter("x", "output"),),
        "conj(x)",
        "This changes the values in memory, whereas uni20_conj() only returns a view.",
    ),
    Operation(
        "convert",
        (OUT, X),
        "x",
        "The dtypes may differ, and values are rounded to nearest. To convert from complex to real,"
        " pass uni20_real(x).",
        types="convert",
    ),
)

if __name__ == "__main__":
    print(*(operation.name for operation in OPERATIONS))
