# UNI20_CHECK_LINALG
# Handles --with-lapack, and finds cuBLAS and cuSOLVER if there is CUDA. Sets uni20_have_lapack and
# LINALG_LIBS. Substitutes LAPACK_CPPFLAGS, and CUDA_LIBRARY_PATH: the folder that --disable-rpath
# leaves for the loader to find. UNI20_HAVE_LAPACK is an Automake conditional.
AC_DEFUN([UNI20_CHECK_LINALG],
[AC_ARG_WITH([lapack],
  [AS_HELP_STRING([--with-lapack@<:@=LIBS@:>@],
    [require CBLAS and LAPACKE, from LIBS if given; --without-lapack leaves linear algebra out of
     the host device @<:@default: use them if found@:>@])],
  [], [with_lapack=check])
AC_ARG_VAR([LAPACK_CPPFLAGS], [preprocessor flags that find cblas.h and lapacke.h])

uni20_have_lapack=no uni20_lapack_libs= uni20_vendor_libs=
AS_IF([test "$with_lapack" != no], [_UNI20_FIND_LAPACK])
AS_IF([test $uni20_have_cuda = yes], [_UNI20_FIND_CUDA_LINALG])
AC_SUBST([CUDA_LIBRARY_PATH])
AM_CONDITIONAL([UNI20_HAVE_LAPACK], [test $uni20_have_lapack = yes])

dnl A program that calls no linear algebra must not load these, which takes most of a second.
LINALG_LIBS=`echo $uni20_vendor_libs $uni20_lapack_libs`
LINALG_LIBS=${LINALG_LIBS:+-Wl,--push-state,--as-needed $LINALG_LIBS -Wl,--pop-state}])

# Debian keeps LAPACKE in a library of its own; Fedora has it in FlexiBLAS, and conda in OpenBLAS.
AC_DEFUN([_UNI20_FIND_LAPACK],
[AC_MSG_CHECKING([for CBLAS and LAPACKE])
uni20_saved_CPPFLAGS=$CPPFLAGS uni20_saved_LIBS=$LIBS
AS_CASE([$with_lapack],
  [yes | check],
    [set -- -lflexiblas -lopenblas '-llapacke -lopenblas' '-llapacke -llapack -lcblas' \
       '-llapacke -llapack -lblas'],
  [set -- "$with_lapack"])
for uni20_libs; do
  dnl Where both are installed, the headers must be those of the library that is linked.
  AS_CASE([$uni20_libs], [*flexiblas*], [uni20_vendor=flexiblas], [uni20_vendor=openblas])
  for uni20_flags in "$LAPACK_CPPFLAGS" "-isystem /usr/include/$uni20_vendor"; do
    CPPFLAGS="$uni20_saved_CPPFLAGS $uni20_flags" LIBS="$uni20_libs -lm $uni20_saved_LIBS"
    AC_LINK_IFELSE(
      [AC_LANG_PROGRAM([[#include <cblas.h>
                         #include <lapacke.h>]],
         [[double x = 1;
           cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 0, 0, 0, x, &x, 1, &x, 1, x, &x, 1);
           return LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, 0, 0, &x, 1, &x, &x, 1);]])],
      [uni20_have_lapack=yes uni20_lapack_libs=$uni20_libs LAPACK_CPPFLAGS=$uni20_flags
       break 2])
  done
done
CPPFLAGS=$uni20_saved_CPPFLAGS LIBS=$uni20_saved_LIBS
AC_MSG_RESULT([${uni20_lapack_libs:-no}])
AS_IF([test $uni20_have_lapack = no && test "$with_lapack" != check],
  [AC_MSG_ERROR([CBLAS or LAPACKE is missing; config.log says which. Install libopenblas-dev and liblapacke-dev (flexiblas-devel on Fedora), or use --without-lapack.])])])

# They are shared libraries, so a toolkit outside the system's folders needs a run path. Without
# one, the linker must still find the libraries that they need in turn.
AC_DEFUN([_UNI20_FIND_CUDA_LINALG],
[AC_MSG_CHECKING([for cuBLAS and cuSOLVER])
uni20_vendor_libs='-lcusolver -lcublas'
AS_CASE([$uni20_cuda_libdir],
  ['' | /usr/lib | /usr/lib64 | /usr/lib/*-linux-gnu], [],
  [AS_IF([test "$enable_rpath" = no],
     [uni20_rpath=-rpath-link CUDA_LIBRARY_PATH=$uni20_cuda_libdir], [uni20_rpath=-rpath])
   uni20_vendor_libs="-Wl,$uni20_rpath,$uni20_cuda_libdir $uni20_vendor_libs"])
uni20_saved_CPPFLAGS=$CPPFLAGS uni20_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS" LIBS="$uni20_vendor_libs $CUDA_LIBS -pthread $LIBS"
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[#include <cublas_v2.h>
                     #include <cusolverDn.h>]],
     [[return (int)cublasCreate(0) + (int)cusolverDnCreate(0);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([cuBLAS or cuSOLVER is missing; config.log says which. Install NVIDIA's libcublas-dev, libcusolver-dev and libcusparse-dev packages, or use --without-cuda.])])
CPPFLAGS=$uni20_saved_CPPFLAGS LIBS=$uni20_saved_LIBS])
