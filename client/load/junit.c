#include "client/load/junit.h"

#include <stdio.h>

#include "base/text.h"
#include "client/load/markup.h"
#include "client/load/rows.h"

typedef struct {
    Buffer cases;
    int count, failures;
} Suite;

static void add_text(Buffer *out, const char *text) {
    char printable[4 * ERROR_MESSAGE_BYTES];
    markup_add_text(out, text_make_printable(printable, sizeof printable, text));
}

// `failure` is NULL or empty for one that passed.
static void add_case(Suite *suite, const char *kind, const char *name, const char *failure) {
    Buffer *out = &suite->cases;
    suite->count++;
    buffer_printf(out, "  <testcase classname=\"load.%s\" name=\"", kind);
    add_text(out, name);
    if (!failure || !*failure) {
        buffer_add_text(out, "\"/>\n");
        return;
    }
    suite->failures++;
    buffer_add_text(out, "\"><failure message=\"");
    add_text(out, failure);
    buffer_add_text(out, "\"/></testcase>\n");
}

static void add_run(Suite *suite, json_t *summary) {
    Buffer faults = {0};
    size_t index;
    json_t *fault;
    buffer_add_text(&faults, json_text_at(summary, "failure"));
    json_array_foreach (json_object_get(summary, "faults"), index, fault)
        buffer_printf(&faults, "%s%s", faults.count ? "; " : "", json_string_value(fault));
    add_case(suite, "run", "no faults", buffer_text(&faults));
    list_free(&faults);
}

void junit_write(json_t *summary, Buffer *out) {
    Suite suite = {0};
    add_run(&suite, summary);
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(summary, "thresholds"), index, item) {
        json_t *text =
            json_is_true(json_object_get(item, "ok")) ? NULL : rows_describe_verdict(item);
        add_case(&suite, "threshold", json_text_at(item, "threshold"), json_string_value(text));
        json_decref(text);
    }
    const char *name;
    json_object_foreach (json_object_get(summary, "checks"), name, item) {
        char failure[80] = "";
        if (json_is_false(json_object_get(item, "ok")))
            snprintf(failure, sizeof failure, "it failed %.0f of %.0f times",
                     json_number_at(item, "failed"), json_number_at(item, "made"));
        add_case(&suite, "check", name, failure);
    }
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<testsuite name=\"jostle load\" tests=\"%d\" failures=\"%d\" time=\"%.2f\">\n"
                  "%s</testsuite>\n",
                  suite.count, suite.failures, json_number_at(summary, "duration"),
                  buffer_text(&suite.cases));
    list_free(&suite.cases);
}
