#include "base/printable.h"

#include <stdbool.h>
#include <stdio.h>

/* In UTF-8, the second range of control characters takes two bytes. */
static bool is_control(const unsigned char *text, size_t i)
{
    if (text[i] == 0xc2)
        return (text[i + 1] & 0xe0) == 0x80;
    return text[i] < 0x20 || text[i] == 0x7f ||
           (i && text[i - 1] == 0xc2 && (text[i] & 0xe0) == 0x80);
}

uni20__label uni20__printable(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    uni20__label label = {""};
    for (size_t i = 0, used = 0; bytes[i] && used + sizeof "\\xff" <= sizeof label.text; ++i)
        used += (size_t)snprintf(label.text + used, sizeof label.text - used,
                                 is_control(bytes, i) ? "\\x%02x" : "%c", bytes[i]);
    return label;
}
