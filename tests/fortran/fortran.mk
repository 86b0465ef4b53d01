## Tests of the Fortran module. Only the programs here use a Fortran compiler.

TESTS += tests/fortran/test_reader.py
test_programs += tests/fortran/test_module

fortran_written_cases = $(addprefix tests/fortran/,calls.o errors.o files.o leases.o solvers.o symmetric.o)
fortran_generated_cases = $(addprefix tests/fortran/,layout.o typed.o)
fortran_cases = $(fortran_written_cases) $(fortran_generated_cases)
fortran_test_objects = $(addprefix tests/fortran/,main.o support.o uni20.o) $(fortran_cases)
fortran_test_sources = $(addprefix generated/fortran/test_,layout.f90 typed.f90 facts.c)

if UNI20_HAVE_FORTRAN
tests_fortran_test_module_SOURCES =
nodist_tests_fortran_test_module_SOURCES = generated/fortran/test_facts.c
tests_fortran_test_module_LDADD = $(fortran_test_objects) $(LDADD) $(FORTRAN_LIBS)
EXTRA_tests_fortran_test_module_DEPENDENCIES = $(fortran_test_objects)
else
tests_fortran_test_module_SOURCES = tests/fortran/skip.c
endif

EXTRA_DIST += examples/fortran/low_rank.f90 tests/install/fortran.sh tests/fortran/test_reader.py \
	tests/fortran/main.f90 tests/fortran/support.f90 $(fortran_written_cases:.o=.f90)
CLEANFILES += $(fortran_test_objects) $(fortran_test_sources) tests/fortran/*.mod

$(fortran_test_sources): generated/%: templates/%.j2 $(header_inputs)
	$(generate_from_headers)

v_fc = $(v_fc_@AM_V@)
v_fc_ = $(v_fc_@AM_DEFAULT_V@)
v_fc_0 = @echo "  FC      " $@;
fortran_flags = $(UNI20_FCFLAGS) -Wall -Wextra $(filter -Werror,$(AM_CFLAGS)) $(FCFLAGS)
compile_fortran = $(v_fc)$(MKDIR_P) $(@D) && $(FC) $(fortran_flags) -fcheck=bounds -J $(@D) -c -o $@ $<

tests/fortran/uni20.o: $(fortran_source) flags.stamp
	$(compile_fortran)

$(fortran_generated_cases): tests/fortran/%.o: generated/fortran/test_%.f90
	$(compile_fortran)

tests/fortran/%.o: tests/fortran/%.f90
	$(compile_fortran)

## An object stands for the .mod file that comes with it.
tests/fortran/support.o: tests/fortran/uni20.o
$(fortran_cases): tests/fortran/support.o
tests/fortran/main.o: $(fortran_cases)

install_checks += tests/install/fortran.sh
installcheck-local: export UNI20_FORTRAN = $(if $(FC),$(FC) $(fortran_flags))
