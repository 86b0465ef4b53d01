#include "core/device/name.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void uni20__name_set(uni20__name *name, const char *text)
{
    if (!text)
        text = "";
    size_t length = strnlen(text, sizeof name->text - 1);
    for (int cut = 0; cut < 3 && length && ((unsigned char)text[length] & 0xc0) == 0x80; ++cut)
        --length;
    memcpy(name->text, text, length);
    name->text[length] = '\0';
}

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

uni20__label uni20__name_label(const uni20__name *name, const char *noun, uint32_t number)
{
    uni20__label label;
    if (name->text[0])
        (void)snprintf(label.text, sizeof label.text, "%.16s \"%.140s\"", noun,
                       uni20__printable(name->text).text);
    else
        (void)snprintf(label.text, sizeof label.text, "%.16s %u", noun, number);
    return label;
}
