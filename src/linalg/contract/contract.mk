## Contractions, and their tests.
