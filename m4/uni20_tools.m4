# UNI20_MISSING(WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
# Stops, and says what to install.
AC_DEFUN([UNI20_MISSING],
[AC_MSG_ERROR([$1 is missing. Install $2 (Debian, Ubuntu) or $3 (Fedora).])])

# UNI20_REQUIRE_PROG(CANDIDATES, WHAT, DEBIAN-PACKAGE, FEDORA-PACKAGE)
# Stops unless one of the candidates is a command. It leaves the choice among them to Autoconf.
AC_DEFUN([UNI20_REQUIRE_PROG],
[uni20_found=no
for uni20_prog in $1; do
  AS_IF([command -v "$uni20_prog" >/dev/null 2>&1], [uni20_found=yes; break])
done
AS_IF([test $uni20_found = no], [UNI20_MISSING([$2], [$3], [$4])])])

# UNI20_CHECK_PYTHON
# Sets PYTHON to an interpreter that can run the generator. A virtual environment or a version
# manager often hides the system's, which is the one that has Jinja2, so all of PATH is tried.
AC_DEFUN([UNI20_CHECK_PYTHON],
[AC_ARG_VAR([PYTHON], [Python 3.9 or later, with Jinja2])
AC_MSG_CHECKING([for Python 3.9 or later with Jinja2])
uni20_probe='import sys, jinja2; sys.exit(sys.version_info < (3, 9))'
AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3 python],
  [AS_IF(["$ac_path_PYTHON" -c "$uni20_probe" 2>&AS_MESSAGE_LOG_FD],
     [ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:])],
  [ac_cv_path_PYTHON=false],
  [$PATH$PATH_SEPARATOR/usr/bin])
AS_IF([$ac_cv_path_PYTHON -c "$uni20_probe" 2>&AS_MESSAGE_LOG_FD],
  [PYTHON=$ac_cv_path_PYTHON
   AC_MSG_RESULT([$PYTHON])],
  [AC_MSG_RESULT([no])
   UNI20_MISSING([Python 3.9 or later with Jinja2${PYTHON:+ (PYTHON is $PYTHON)}],
     [python3-jinja2], [python3-jinja2])])])

# UNI20_RECORD_OPTIONS
# Substitutes UNI20_OPTIONS: the arguments of configure that say what to build and how, quoted.
# Those that say where to install are left out.
AC_DEFUN([UNI20_RECORD_OPTIONS],
[eval "set -- $ac_configure_args"
UNI20_OPTIONS=
for uni20_option; do
  AS_CASE([$uni20_option],
    [--with-*dir=*], [],
    [--with* | --enable-* | --disable-* | [[A-Z]]*=*],
      [uni20_option=`AS_ECHO(["$uni20_option"]) | sed "s/'/'\\\\\\\\''/g"`
       UNI20_OPTIONS="$UNI20_OPTIONS '$uni20_option'"])
done
AC_SUBST([UNI20_OPTIONS])])
