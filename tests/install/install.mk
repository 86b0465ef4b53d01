## Checks of the installed library.
