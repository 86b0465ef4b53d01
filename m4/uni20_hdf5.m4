# UNI20_CHECK_HDF5
# Handles --with-hdf5. Sets uni20_hdf5_libs. Substitutes HDF5_CPPFLAGS, and UNI20_WITH_HDF5 as 0 or
# 1. UNI20_HAVE_HDF5 is an Automake conditional.
AC_DEFUN([UNI20_CHECK_HDF5],
[AC_ARG_WITH([hdf5],
  [AS_HELP_STRING([--with-hdf5@<:@=LIBS@:>@],
    [require HDF5 1.10.2 or later, for checkpoints, from LIBS if given
     @<:@default: use it if found@:>@])],
  [], [with_hdf5=check])
AC_ARG_VAR([HDF5_CPPFLAGS], [preprocessor flags that find hdf5.h])

UNI20_WITH_HDF5=0 uni20_hdf5_libs=
AS_IF([test "$with_hdf5" != no], [_UNI20_FIND_HDF5])
AC_SUBST([UNI20_WITH_HDF5])
AM_CONDITIONAL([UNI20_HAVE_HDF5], [test $UNI20_WITH_HDF5 = 1])])

# Debian's hdf5.pc may be that of a build for MPI, so hdf5-serial comes first. Fedora has no .pc
# file, and needs none.
AC_DEFUN([_UNI20_FIND_HDF5],
[AC_MSG_CHECKING([for HDF5])
uni20_flags=$HDF5_CPPFLAGS uni20_libs=$with_hdf5
AS_CASE([$with_hdf5], [yes | check],
  [uni20_libs=-lhdf5
   for uni20_module in hdf5-serial hdf5; do
     AS_IF([${PKG_CONFIG:-pkg-config} --exists $uni20_module 2>&AS_MESSAGE_LOG_FD],
       [uni20_libs=`${PKG_CONFIG:-pkg-config} --libs $uni20_module`
        uni20_flags=${HDF5_CPPFLAGS:-`${PKG_CONFIG:-pkg-config} --cflags $uni20_module`}
        break])
   done])
uni20_saved_CPPFLAGS=$CPPFLAGS uni20_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $uni20_flags" LIBS="$uni20_libs $LIBS"
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[#include <hdf5.h>]],
     [[return H5Pset_libver_bounds(H5P_DEFAULT, H5F_LIBVER_V110, H5F_LIBVER_V110);]])],
  [UNI20_WITH_HDF5=1 HDF5_CPPFLAGS=$uni20_flags
   dnl A program that saves nothing must not load it.
   uni20_hdf5_libs=`echo -Wl,--push-state,--as-needed $uni20_libs -Wl,--pop-state`
   AC_MSG_RESULT([$uni20_libs])],
  [AC_MSG_RESULT([no])])
CPPFLAGS=$uni20_saved_CPPFLAGS LIBS=$uni20_saved_LIBS
AS_IF([test $UNI20_WITH_HDF5 = 0 && test "$with_hdf5" != check],
  [UNI20_MISSING([HDF5 1.10.2 or later], [libhdf5-dev and pkgconf], [hdf5-devel])])])
