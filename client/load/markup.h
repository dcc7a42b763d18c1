// Text in HTML and XML.
#pragma once

#include "base/buffer.h"

// The text must be printable.
static inline void markup_add_text(Buffer *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            buffer_printf(out, "&#%d;", *text);
        else
            buffer_add(out, text, 1);
    }
}
