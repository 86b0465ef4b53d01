## The Fortran module. It is installed as source, since a .mod file belongs to one compiler.

fortran_source = include/uni20/uni20.f90
fortrandir = $(uni20includedir)
nodist_fortran_DATA = $(fortran_source)
CLEANFILES += $(fortran_source)

$(fortran_source): templates/fortran/uni20.f90.j2 $(header_inputs)
	$(generate_from_headers)
