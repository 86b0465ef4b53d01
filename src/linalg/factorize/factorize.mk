## Factorizations of one matrix, and their tests.
