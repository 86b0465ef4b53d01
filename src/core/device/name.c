#include "core/device/name.h"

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
