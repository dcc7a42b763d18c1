#include "client/cli/csv.h"

#include <stdio.h>

#include "base/text.h"
#include "physics/defs.h"

// A spreadsheet would run a cell that starts like a formula, so such a name gets an apostrophe.
void csv_write_text(Buffer *out, const char *text) {
    char safe[4 * MAX_NAME_BYTES];
    text_make_printable(safe, sizeof safe, text);
    bool quoted = strpbrk(safe, ",\";");
    buffer_add_text(out, quoted ? "\"" : "");
    buffer_add_text(out, *safe && strchr("=+-@", *safe) ? "'" : "");
    for (const char *at = safe; *at; at++) {
        buffer_add_text(out, *at == '"' ? "\"" : "");
        buffer_add(out, at, 1);
    }
    buffer_add_text(out, quoted ? "\"" : "");
}

static const struct {
    const char *key, *heading;
    bool is_sampled;
} columns[] = {{"id", "id", true},          {"name", "name", false},    {"kind", "kind", false},
               {"label", "label", false},   {"owner", "owner", false},  {"at", "x,y", true},
               {"velocity", "vx,vy", true}, {"angle", "angle", true},   {"omega", "omega", true},
               {"mass", "mass", false},     {"radius", "radius", false}};

static void write_cell(Buffer *out, const json_t *value) {
    if (json_is_string(value))
        csv_write_text(out, json_string_value(value));
    if (json_is_number(value))
        json_write(out, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        buffer_add_text(out, i ? "," : "");
        json_write(out, json_array_get(value, i));
    }
}

static void write_rows(Buffer *out, const json_t *moment, bool is_sample) {
    size_t index;
    json_t *mover;
    json_array_foreach (json_object_get(moment, "movers"), index, mover) {
        write_cell(out, json_object_get(moment, "tick"));
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            if (is_sample && !columns[i].is_sampled)
                continue;
            buffer_add_byte(out, ',');
            write_cell(out, json_object_get(mover, columns[i].key));
        }
        buffer_add_byte(out, '\n');
    }
}

void csv_print_movers(json_t *reply) {
    json_t *samples = json_object_get(reply, "samples"), *sample;
    Buffer out = {0};
    buffer_add_text(&out, "tick");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (!samples || columns[i].is_sampled)
            buffer_printf(&out, ",%s", columns[i].heading);
    buffer_add_byte(&out, '\n');
    write_rows(&out, reply, false);
    size_t index;
    json_array_foreach (samples, index, sample)
        write_rows(&out, sample, true);
    fputs(buffer_text(&out), stdout);
    list_free(&out);
}
