## Tests of the manual.

TESTS += tests/docs/test_docs.py tests/docs/test_programs.py
EXTRA_DIST += tests/docs/test_docs.py tests/docs/test_programs.py

## The C blocks of a page, as a program.
noinst_PROGRAMS += tests/docs/circuits
nodist_tests_docs_circuits_SOURCES = generated/docs/circuits.c
CLEANFILES += generated/docs/circuits.c
generated/docs/circuits.c: docs/circuits.md
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -n '/^```c$$/,/^```$$/{/^```/!p;}' $< >$@.new && mv $@.new $@
