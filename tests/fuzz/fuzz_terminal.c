// What a terminal sends; and the same bytes as text from the network, which must reach it as no
// escape.
#include "client/view/keys.h"
#include "client/view/screen.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    InputEvent input;
    for (int is_all = 0; is_all < 2; is_all++) {
        size_t at = 0;
        for (size_t used;
             (used = gesture_parse((const char *)bytes + at, length - at, is_all, &input));)
            at += used;
        if (at > length || (is_all && at < length))
            abort();
    }
    Screen screen = {0};
    Buffer text = {0}, out = {0};
    buffer_add(&text, bytes, length);
    screen_resize(&screen, 40, 1);
    screen_text(&screen, -3, 0, 40, buffer_text(&text), 0, 0);
    screen_write_lines(&screen, &out);
    list_each (byte, &out)
        if ((uint8_t)*byte < ' ' && *byte != '\n')
            abort();
    list_free(&text);
    list_free(&out);
    screen_free(&screen);
    return 0;
}
