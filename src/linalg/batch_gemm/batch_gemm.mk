## Ragged matrix products, and their tests.
