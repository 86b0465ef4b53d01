## Linear systems and functions of matrices.
