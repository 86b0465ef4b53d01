# UNI20_CHECK_DLPACK
# Handles --with-dlpack. Substitutes DLPACK_CPPFLAGS, and UNI20_WITH_DLPACK and
# UNI20_WITH_DLPACK_VERSIONED as 0 or 1. UNI20_HAVE_DLPACK and UNI20_HAVE_DLPACK_VERSIONED are
# Automake conditionals.
AC_DEFUN([UNI20_CHECK_DLPACK],
[AC_ARG_WITH([dlpack],
  [AS_HELP_STRING([--with-dlpack@<:@=DIR@:>@],
    [require DLPack 0.6 or later, from DIR/include/dlpack/dlpack.h if given
     @<:@default: use it if found@:>@])],
  [], [with_dlpack=check])

UNI20_WITH_DLPACK=0 UNI20_WITH_DLPACK_VERSIONED=0 DLPACK_CPPFLAGS=
AS_CASE([$with_dlpack],
  [yes | check | no], [],
  [AS_IF([test -f "$with_dlpack/include/dlpack/dlpack.h"], [],
     [AC_MSG_ERROR([--with-dlpack: there is no $with_dlpack/include/dlpack/dlpack.h])])
   dnl -isystem /usr/include would hide the compiler's own headers from #include_next.
   AS_IF([test "${with_dlpack%/}" != /usr], [DLPACK_CPPFLAGS="-isystem $with_dlpack/include"])])
AS_IF([test "$with_dlpack" != no], [_UNI20_FIND_DLPACK])
AC_SUBST([DLPACK_CPPFLAGS])
AC_SUBST([UNI20_WITH_DLPACK])
AC_SUBST([UNI20_WITH_DLPACK_VERSIONED])
AM_CONDITIONAL([UNI20_HAVE_DLPACK], [test $UNI20_WITH_DLPACK = 1])
AM_CONDITIONAL([UNI20_HAVE_DLPACK_VERSIONED], [test $UNI20_WITH_DLPACK_VERSIONED = 1])])

AC_DEFUN([_UNI20_FIND_DLPACK],
[AC_MSG_CHECKING([for DLPack])
uni20_saved_CPPFLAGS=$CPPFLAGS uni20_dlpack=no
CPPFLAGS="$DLPACK_CPPFLAGS $CPPFLAGS"
AC_COMPILE_IFELSE(
  [AC_LANG_PROGRAM([[#include <dlpack/dlpack.h>]],
     [[return sizeof(struct DLManagedTensor) + kDLCUDAManaged + kDLComplex;]])],
  [UNI20_WITH_DLPACK=1 uni20_dlpack='yes, without the versioned form of 1.0'
   AC_COMPILE_IFELSE(
     [AC_LANG_PROGRAM([[#include <dlpack/dlpack.h>]],
        [[return sizeof(struct DLManagedTensorVersioned) + DLPACK_MAJOR_VERSION;]])],
     [UNI20_WITH_DLPACK_VERSIONED=1 uni20_dlpack='yes, with the versioned form'])])
CPPFLAGS=$uni20_saved_CPPFLAGS
AC_MSG_RESULT([$uni20_dlpack])
AS_IF([test $UNI20_WITH_DLPACK = 0 && test "$with_dlpack" != check],
  [UNI20_MISSING([dlpack/dlpack.h, of DLPack 0.6 or later,], [libdlpack-dev], [dlpack-devel])])])
