/* Stands in for the Fortran tests where they cannot be compiled. */
#include <stdio.h>

int main(void)
{
    return puts("1..0 # SKIP this build has no gfortran") == EOF;
}
