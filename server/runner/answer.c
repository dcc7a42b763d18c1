#include "server/runner/answer.h"

static void write_with_ref(json_t *message, json_t *ref, Buffer *out) {
    if (ref)
        json_object_set(message, "ref", ref);
    out->count = 0;
    json_write(out, message);
    json_decref(message);
}

void answer_write_ok(uint64_t tick, json_t *results, json_t *ref, Buffer *out) {
    json_t *message = json_pack("{sb}", "ok", true);
    json_set_whole(message, "tick", tick);
    json_object_update(message, results);
    json_decref(results);
    write_with_ref(message, ref, out);
}

void answer_write_refusal(const Error *error, json_t *more, json_t *ref, Buffer *out) {
    json_t *message = json_pack("{sb}", "ok", false);
    json_set_text(message, "error", error_code_names[error->code]);
    json_set_text(message, "message", error->message);
    json_object_update(message, more);
    write_with_ref(message, ref, out);
}
