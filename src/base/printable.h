/* Text from outside the library, as messages show it. */
#ifndef UNI20_BASE_PRINTABLE_H
#define UNI20_BASE_PRINTABLE_H

/* A value, so that it can be an argument: `uni20__stream_label(stream).text`. */
typedef struct uni20__label {
    char text[160];
} uni20__label;

/* Control characters become `\xNN`, and a long text is cut. */
uni20__label uni20__printable(const char *text);

#endif
