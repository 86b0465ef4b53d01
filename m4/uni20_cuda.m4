# UNI20_CHECK_CUDA
# Handles --with-cuda and --with-cuda-arch. Sets uni20_have_cuda, and uni20_no_cuda_reason if that
# is "no". Substitutes NVCC, CUDA_ARCHS, CUDA_GENCODE, CUDA_CPPFLAGS and CUDA_LIBS. UNI20_HAVE_CUDA
# is an Automake conditional.
AC_DEFUN([UNI20_CHECK_CUDA],
[AC_ARG_WITH([cuda],
  [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [require the CUDA toolkit, in DIR if given; --without-cuda builds for the host alone
     @<:@default: use it if found@:>@])],
  [], [with_cuda=check])
AC_ARG_WITH([cuda-arch],
  [AS_HELP_STRING([--with-cuda-arch=LIST],
    [GPUs to compile for: compute capabilities such as 80,90; native, for those in this machine;
     or portable, for all that the toolkit supports @<:@default: portable@:>@])],
  [], [with_cuda_arch=portable])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
: ${NVCCFLAGS=-O2}

_UNI20_CUDA_FIND_NVCC
AS_IF([test $uni20_have_cuda = yes], [_UNI20_CUDA_CHECK_VERSION])
AS_IF([test $uni20_have_cuda = yes],
  [_UNI20_CUDA_CHECK_NVCC
   _UNI20_CUDA_GENCODE
   _UNI20_CUDA_RUNTIME])
AM_CONDITIONAL([UNI20_HAVE_CUDA], [test $uni20_have_cuda = yes])
AC_SUBST([CUDA_ARCHS])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])])

AC_DEFUN([_UNI20_CUDA_FIND_NVCC],
[AS_CASE([$with_cuda],
  [no], [NVCC= uni20_no_cuda_reason="--without-cuda was given"],
  [yes | check],
    [AC_PATH_PROG([NVCC], [nvcc], [],
       [${CUDA_HOME:+$CUDA_HOME/bin:}${CUDA_PATH:+$CUDA_PATH/bin:}$PATH:/usr/local/cuda/bin:/opt/cuda/bin])
     uni20_no_cuda_reason="no CUDA toolkit was found"],
  [NVCC=`cd "$with_cuda" 2>/dev/null && pwd`/bin/nvcc
   AS_IF([test ! -x "$with_cuda/bin/nvcc"],
     [AC_MSG_ERROR([--with-cuda=$with_cuda is not a CUDA toolkit: it has no bin/nvcc.])])])
AS_IF([test -n "$NVCC"], [uni20_have_cuda=yes], [uni20_have_cuda=no])
AS_IF([test "$with_cuda,$uni20_have_cuda" = yes,no],
  [AC_MSG_ERROR([nvcc is missing. Install the CUDA toolkit, 12.4 or later, or give its folder with --with-cuda=DIR.])])])

# A toolkit that is too old counts as none, unless CUDA was asked for.
AC_DEFUN([_UNI20_CUDA_CHECK_VERSION],
[AC_MSG_CHECKING([the CUDA version])
uni20_cuda_version=`$NVCC --version 2>&AS_MESSAGE_LOG_FD | sed -n 's/.*release \([[0-9.]]*\).*/\1/p'`
AC_MSG_RESULT([${uni20_cuda_version:-unknown}])
AS_VERSION_COMPARE([${uni20_cuda_version:-0}], [12.4],
  [uni20_have_cuda=no
   uni20_no_cuda_reason="$NVCC is of CUDA ${uni20_cuda_version:-(unknown)}; install CUDA 12.4 or later"
   AS_IF([test "$with_cuda" != check], [AC_MSG_ERROR([$uni20_no_cuda_reason.])])])])

AC_DEFUN([_UNI20_CUDA_CHECK_NVCC],
[AC_MSG_CHECKING([whether nvcc compiles a kernel])
echo '__global__ void kernel(int *x) { *x = 1; }' >conftest.cu
AS_IF([$NVCC $NVCCFLAGS -std=c++17 -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([$NVCC cannot compile a kernel; config.log says why. Install g++ (gcc-c++ on Fedora), name a version that nvcc supports with NVCCFLAGS='-ccbin g++-N', or use --without-cuda.])])
rm -f conftest.cu conftest.o])

# Machine code for each architecture, and PTX for the lowest and the highest, so that every GPU from
# the lowest up has code that it can run. CUDA_ARCHS lists them in rising order, between commas.
AC_DEFUN([_UNI20_CUDA_GENCODE],
[uni20_known_archs=`$NVCC --list-gpu-code | sed -n 's/^sm_\([[0-9]]*\)$/\1/p'`
uni20_archs=`$SHELL "$srcdir/packaging/cuda-archs.sh" "$with_cuda_arch" $uni20_known_archs 2>conftest.err`
uni20_message=`cat conftest.err`
rm -f conftest.err
AS_IF([test -z "$uni20_archs"], [AC_MSG_ERROR([$uni20_message])],
  [test -n "$uni20_message"], [AC_MSG_WARN([$uni20_message])])
CUDA_ARCHS=`echo $uni20_archs | tr ' ' ,`
for uni20_arch in $uni20_archs; do
  CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$uni20_arch,code=sm_$uni20_arch"
  AS_CASE([$CUDA_ARCHS], [$uni20_arch | $uni20_arch,* | *,$uni20_arch],
    [CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$uni20_arch,code=compute_$uni20_arch"])
done])

# _UNI20_CUDA_FOLDER(VARIABLE, OPTION, FILE)
# Finds the folder that holds FILE among those that nvcc itself passes with OPTION, which suits any
# layout of the toolkit. Gives nothing where the file is in the system's own folders.
AC_DEFUN([_UNI20_CUDA_FOLDER],
[$1=
for uni20_dir in `$NVCC --dryrun conftest.cu 2>&1 | tr -d '"' | tr ' =' '\n\n' | sed -n 's/^$2//p'`; do
  AS_IF([test -f "$uni20_dir/$3"], [$1=`cd "$uni20_dir" && pwd`; break])
done])

# The runtime is linked statically and loads the driver on demand, so a program starts anywhere.
AC_DEFUN([_UNI20_CUDA_RUNTIME],
[_UNI20_CUDA_FOLDER([uni20_cuda_includedir], [-I], [cuda_runtime_api.h])
_UNI20_CUDA_FOLDER([uni20_cuda_libdir], [-L], [libcudart_static.a])
CUDA_CPPFLAGS=${uni20_cuda_includedir:+-isystem $uni20_cuda_includedir}
CUDA_LIBS="${uni20_cuda_libdir:+-L$uni20_cuda_libdir }-lcudart_static -ldl -lrt"
AC_MSG_CHECKING([whether a C program links with the CUDA runtime])
uni20_saved_CPPFLAGS=$CPPFLAGS uni20_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS" LIBS="$CUDA_LIBS -pthread $LIBS"
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[#include <cuda_runtime_api.h>]], [[int n; return cudaGetDeviceCount(&n);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([cuda_runtime_api.h or libcudart_static.a is missing; config.log says which. Install NVIDIA's cuda-cudart-dev package (cuda-cudart-static in conda), or use --without-cuda.])])
CPPFLAGS=$uni20_saved_CPPFLAGS LIBS=$uni20_saved_LIBS])
