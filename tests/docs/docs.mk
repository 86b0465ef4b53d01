## Tests of the manual.

TESTS += tests/docs/test_docs.py tests/docs/test_tutorial.py
EXTRA_DIST += tests/docs/test_docs.py tests/docs/test_tutorial.py
