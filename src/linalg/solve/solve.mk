## Linear systems, inverses, the matrix exponential and general eigenproblems.
