#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local const char *current_call = "uni20";
static _Thread_local char message[UNI20__MESSAGE_SIZE];

/* Set only in a new child, which has one thread. */
static bool forked;

uni20_status uni20__enter(const char *call)
{
    current_call = call;
    if (forked)
        return uni20__fail(UNI20_ERROR_FORKED,
                           "this process is a fork of one that had a device open or had started "
                           "CUDA; fork before using the library, or exec in the child");
    return UNI20_OK;
}

const char *uni20__current_call(void)
{
    return current_call;
}

void uni20__set_message(const char *format, ...)
{
    /* An argument may be the previous message. */
    char text[sizeof message];
    int length = snprintf(text, sizeof text, "%.100s: ", current_call);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *uni20_last_error(void)
{
    return message;
}

void uni20__error_save(uni20__saved_error *saved)
{
    saved->call = current_call;
    memcpy(saved->message, message, strlen(message) + 1);
}

void uni20__error_restore(const uni20__saved_error *saved)
{
    current_call = saved->call;
    memcpy(message, saved->message, strlen(saved->message) + 1);
}

void uni20__mark_forked(void)
{
    forked = true;
}

bool uni20__is_forked(void)
{
    return forked;
}
