AC_PREREQ([2.69])
AC_INIT([libuni20cuda], [1.1.0], [], [libuni20cuda])
AC_CONFIG_SRCDIR([include/uni20/uni20.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

dnl The Makefile needs GNU make, for pattern rules and order-only prerequisites.
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

UNI20_REQUIRE_PROG([${CC:-gcc cc clang}], [a C compiler${CC:+ (CC is $CC)}], [gcc], [gcc])
UNI20_REQUIRE_PROG([$MAKE make gmake], [GNU make], [make], [make])
AC_PROG_CC
AC_PROG_AWK
AC_PROG_RANLIB
: ${ARFLAGS=cr} ${AR_FLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([UNI20_WERROR], [test "$enable_werror" = yes])

AC_ARG_ENABLE([shared],
  [AS_HELP_STRING([--enable-shared], [build libuni20cuda.so as well as the archive])])
AM_CONDITIONAL([UNI20_SHARED], [test "$enable_shared" = yes])

AC_ARG_ENABLE([rpath],
  [AS_HELP_STRING([--disable-rpath],
    [record no run path for a CUDA toolkit outside the system's folders])])

UNI20_RECORD_OPTIONS
UNI20_CHECK_PYTHON
UNI20_CHECK_CUDA
UNI20_CHECK_LINALG
UNI20_CHECK_DLPACK
UNI20_CHECK_HDF5
UNI20_CHECK_FORTRAN
UNI20_CHECK_MPI

dnl A program that links the archive links all that the library depends on.
UNI20_LIBS="${CUDA_LIBS:+$CUDA_LIBS }${LINALG_LIBS:+$LINALG_LIBS }"
AC_SUBST([UNI20_LIBS], ["$UNI20_LIBS${uni20_hdf5_libs:+$uni20_hdf5_libs }-pthread -lm"])

dnl The .pc file names the toolkit's folder once, so that a user can give another.
AC_SUBST([CUDA_LIBDIR], [$uni20_cuda_libdir])
AC_SUBST([UNI20_PC_LIBS], [$UNI20_LIBS])
AS_IF([test -n "$CUDA_LIBDIR"],
  [UNI20_PC_LIBS=`echo "$UNI20_LIBS" | sed "s|$CUDA_LIBDIR |\\${cudalibdir} |g"`])

AS_IF([test "$uni20_have_cuda" = yes], [UNI20_WITH_CUDA=1], [UNI20_WITH_CUDA=0])
AC_SUBST([UNI20_WITH_CUDA])
AS_IF([test "$uni20_have_lapack" = yes], [UNI20_WITH_LAPACK=1], [UNI20_WITH_LAPACK=0])
AC_SUBST([UNI20_WITH_LAPACK])

m4_define([uni20_version_parts], m4_split(AC_PACKAGE_VERSION, [\.]))
AC_SUBST([UNI20_VERSION_MAJOR], [m4_argn(1, uni20_version_parts)])
AC_SUBST([UNI20_VERSION_MINOR], [m4_argn(2, uni20_version_parts)])
AC_SUBST([UNI20_VERSION_PATCH], [m4_argn(3, uni20_version_parts)])

dnl pkg-config splits flags as a shell does, so a space in a folder's name needs a backslash.
AC_CONFIG_FILES([uni20cuda.pc:packaging/linking/uni20cuda.pc.in
  uni20cuda-shared.pc:packaging/linking/uni20cuda-shared.pc.in],
  [sed -i -E '/^(prefix|exec_prefix|libdir|includedir)=/s/ /\\ /g' "$ac_file"])
AC_CONFIG_FILES([Makefile include/uni20/config.h
  uni20cuda-config-version.cmake:packaging/linking/uni20cuda-config-version.cmake.in])
AC_OUTPUT

AS_IF([test "$uni20_have_cuda" = yes],
  [AC_MSG_NOTICE([building for CUDA architectures $CUDA_ARCHS and for the host])],
  [AC_MSG_NOTICE([building for the host alone: $uni20_no_cuda_reason])])
AS_IF([test "$uni20_have_lapack" = no],
  [AC_MSG_NOTICE([building for a host without linear algebra: it needs CBLAS and LAPACKE])])
AS_IF([test $UNI20_WITH_HDF5 = 0],
  [AC_MSG_NOTICE([building for programs that save no checkpoints: those need HDF5])])
