## Ragged factorizations, and their tests.
