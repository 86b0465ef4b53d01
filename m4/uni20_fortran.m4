# UNI20_CHECK_FORTRAN
# Handles --with-fortran. The module's source needs no compiler; its tests need gfortran. Substitutes
# FC, which is empty without one, FCFLAGS, UNI20_FCFLAGS and FORTRAN_LIBS.
# UNI20_HAVE_FORTRAN is an Automake conditional.
AC_DEFUN([UNI20_CHECK_FORTRAN],
[AC_ARG_WITH([fortran],
  [AS_HELP_STRING([--with-fortran],
    [require gfortran, to test the Fortran module; its source is installed in any case
     @<:@default: use it if found@:>@])],
  [], [with_fortran=check])
AC_ARG_VAR([FC], [the gfortran that tests the Fortran module])
AC_ARG_VAR([FCFLAGS], [its options])
AS_CASE([$with_fortran], [yes | no | check], [],
  [AC_MSG_ERROR([--with-fortran takes no value; name a compiler with FC=$with_fortran.])])

uni20_have_fortran=no
AS_IF([test "$with_fortran" != no], [_UNI20_FIND_FORTRAN])
AS_IF([test $uni20_have_fortran = no && test "$with_fortran" = yes],
  [AC_MSG_ERROR([$FC is missing or too old; config.log says which. Install gfortran (gcc-gfortran on Fedora), or use --without-fortran.])])
AS_IF([test $uni20_have_fortran = no], [FC=])
AM_CONDITIONAL([UNI20_HAVE_FORTRAN], [test $uni20_have_fortran = yes])
AC_SUBST([UNI20_FCFLAGS])
AC_SUBST([FORTRAN_LIBS])])

# The C compiler links the tests, since it knows what CFLAGS, such as a sanitizer, need at run time.
AC_DEFUN([_UNI20_FIND_FORTRAN],
[: ${FC:=gfortran} ${FCFLAGS=-O1}
AC_MSG_CHECKING([whether $FC is gfortran 12 or later])
UNI20_FCFLAGS='-std=f2018 -fPIC'
for uni20_flag in $CFLAGS; do
  AS_CASE([$uni20_flag],
    [-fsanitize=* | -fno-sanitize*], [UNI20_FCFLAGS="$UNI20_FCFLAGS $uni20_flag"])
done
uni20_runtime=`$FC -print-file-name=libgfortran.so 2>&AS_MESSAGE_LOG_FD`
AS_CASE([$uni20_runtime], [/*], [FORTRAN_LIBS=$uni20_runtime], [FORTRAN_LIBS=-lgfortran])
cat >conftest.F90 <<'_UNI20_EOF'
#if __GNUC__ < 12
#error "the module is not known to work with an older release"
#endif
print *, 1
end
_UNI20_EOF
AS_IF([AC_RUN_LOG([$FC $UNI20_FCFLAGS $FCFLAGS -c conftest.F90 >&AS_MESSAGE_LOG_FD]) &&
       AC_RUN_LOG([$CC $CFLAGS $LDFLAGS -o conftest conftest.o $FORTRAN_LIBS -lm >&AS_MESSAGE_LOG_FD])],
  [uni20_have_fortran=yes])
rm -f conftest conftest.F90 conftest.o
AC_MSG_RESULT([$uni20_have_fortran])])
