# UNI20_CHECK_MPI
# Handles --with-mpi and --with-nccl, which only examples/distributed needs. Substitutes MPIEXEC,
# MPI_CPPFLAGS, MPI_LIBS, NCCL_CPPFLAGS and NCCL_LIBS, and HAS_MPI and HAS_NCCL as 0 or 1.
# UNI20_HAVE_MPI and UNI20_HAVE_NCCL are Automake conditionals.
AC_DEFUN([UNI20_CHECK_MPI],
[AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi@<:@=MPICC@:>@],
    [require MPI for examples/distributed, from the compiler wrapper MPICC if given
     @<:@default: use it if found@:>@])],
  [], [with_mpi=check])
AC_ARG_WITH([nccl],
  [AS_HELP_STRING([--with-nccl@<:@=DIR@:>@],
    [require NCCL for examples/distributed, in DIR if given @<:@default: use it if found@:>@])],
  [], [with_nccl=check])
AC_ARG_VAR([MPIEXEC], [command that starts an MPI job in the tests])

AC_SUBST([HAS_MPI], [0])
AC_SUBST([HAS_NCCL], [0])
AS_IF([test "$with_mpi" != no], [_UNI20_FIND_MPI])
AS_CASE([$with_nccl,$HAS_MPI,$uni20_have_cuda],
  [no,*], [],
  [*,1,yes], [_UNI20_FIND_NCCL],
  [check,*], [],
  [AC_MSG_ERROR([--with-nccl needs both MPI and CUDA.])])
AM_CONDITIONAL([UNI20_HAVE_MPI], [test $HAS_MPI = 1])
AM_CONDITIONAL([UNI20_HAVE_NCCL], [test $HAS_NCCL = 1])])

# _UNI20_TRY_LIBRARY(PREFIX, HEADER, STATEMENTS, OTHER-CPPFLAGS, OTHER-LIBS)
# Sets HAS_PREFIX to 1 if a program links with PREFIX_CPPFLAGS and PREFIX_LIBS; else empties them.
AC_DEFUN([_UNI20_TRY_LIBRARY],
[AC_MSG_CHECKING([for $1])
uni20_saved_CPPFLAGS=$CPPFLAGS uni20_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $$1_CPPFLAGS $4" LIBS="$$1_LIBS $5 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$2>]], [[$3]])],
  [HAS_$1=1
   AC_MSG_RESULT([yes])],
  [$1_CPPFLAGS= $1_LIBS=
   AC_MSG_RESULT([no])])
CPPFLAGS=$uni20_saved_CPPFLAGS LIBS=$uni20_saved_LIBS
AC_SUBST([$1_CPPFLAGS])
AC_SUBST([$1_LIBS])])

# The wrapper gives only its flags, so that one compiler builds everything. The launcher must be of
# the same MPI: it is the wrapper's namesake, such as mpiexec.mpich for mpicc.mpich.
AC_DEFUN([_UNI20_FIND_MPI],
[AS_CASE([$with_mpi], [yes | check], [uni20_mpicc=mpicc], [uni20_mpicc=$with_mpi])
MPI_CPPFLAGS= MPI_LIBS=
for uni20_word in `$uni20_mpicc -show 2>&AS_MESSAGE_LOG_FD | tr -d '"'`; do
  AS_CASE([$uni20_word],
    [-I*], [MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem ${uni20_word@%:@-I}"],
    [-L/usr/lib* | -l* | -Wl,*], [MPI_LIBS="$MPI_LIBS $uni20_word"],
    [-L*], [MPI_LIBS="$MPI_LIBS $uni20_word -Wl,-rpath,${uni20_word@%:@-L}"])
done
_UNI20_TRY_LIBRARY([MPI], [mpi.h],
  [MPI_Comm machine;
   return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);])
AS_IF([test $HAS_MPI = 0 && test "$with_mpi" != check],
  [UNI20_MISSING([MPI 3 or later (the wrapper is $uni20_mpicc)], [libopenmpi-dev], [openmpi-devel])])
AS_IF([test -z "$MPIEXEC"],
  [uni20_mpiexec=`command -v "$uni20_mpicc" | sed -n 's|mpicc\([[^/]]*\)$|mpiexec\1|p'`
   MPIEXEC=`command -v "${uni20_mpiexec:-mpiexec}"`])])

AC_DEFUN([_UNI20_FIND_NCCL],
[NCCL_CPPFLAGS= NCCL_LIBS=-lnccl
AS_CASE([$with_nccl], [yes | check], [],
  [AS_IF([test ! -f "$with_nccl/include/nccl.h"],
     [AC_MSG_ERROR([--with-nccl=$with_nccl is not NCCL: it has no include/nccl.h.])])
   uni20_dir=`cd "$with_nccl" && pwd`
   NCCL_CPPFLAGS="-isystem $uni20_dir/include"
   NCCL_LIBS="-L$uni20_dir/lib -Wl,-rpath,$uni20_dir/lib -lnccl"])
_UNI20_TRY_LIBRARY([NCCL], [nccl.h], [ncclUniqueId id; return (int)ncclGetUniqueId(&id);],
  [$CUDA_CPPFLAGS], [$CUDA_LIBS -pthread])
AS_IF([test $HAS_NCCL = 0 && test "$with_nccl" != check],
  [AC_MSG_ERROR([NCCL is missing; config.log says why. Install NVIDIA's libnccl-dev package, or give its folder with --with-nccl=DIR.])])])
