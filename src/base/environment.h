/* Environment variables that switch something on. */
#ifndef UNI20_BASE_ENVIRONMENT_H
#define UNI20_BASE_ENVIRONMENT_H

/* The variable's value, or NULL if it is unset, empty, or 0, off, false or no in any case. */
const char *uni20__switched_on(const char *variable);

#endif
