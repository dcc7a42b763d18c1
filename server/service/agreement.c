#include "server/service/agreement.h"

#include <inttypes.h>
#include <xxhash.h>

#define CHECK_EVERY SECOND
// A deployment reaches one daemon after another, and a dead one's lease must have had time to
// lapse.
#define PATIENCE (5 * SECOND)

// It is far too short to confirm a guess.
static json_t *mark_of(const char *secret) {
    return json_integer((json_int_t)(XXH3_64bits(secret, strlen(secret)) & 0xfff));
}

void agreement_describe(const Service *service, json_t *record) {
    json_t *scenes = json_object();
    list_each (scene, &service->scenes)
        json_object_set_new(scenes, (*scene)->name, json_sprintf("%" PRIx64, (*scene)->version));
    json_object_set_new(record, "scenes", scenes);
    json_object_set_new(record, "secrets",
                        json_pack("{sososo}", "password", mark_of(service->access.password),
                                  "admin token", mark_of(service->access.token), "identity secret",
                                  mark_of(service->identity_key)));
}

// `found` gets each warning, with when it was first due.
static void note(Service *service, json_t *found, const Node *node, json_t *what, Micros patience,
                 Micros now) {
    char line[400];
    snprintf(line, sizeof line, "the daemon at %.128s %s", json_text_at(node->record, "server"),
             json_string_value(what));
    json_decref(what);
    const json_t *known = json_object_get(service->membership.differences, line);
    Micros due = known ? json_integer_value(known) : now + patience;
    if (due <= now)
        log_line(&service->log, LOG_WARNING, "%s", line);
    json_object_set_new(found, line, json_integer(due <= now ? FOREVER : due));
}

static void compare(Service *service, json_t *found, const Node *node, Micros now) {
    json_t *own = service->membership.published, *value;
    const char *name;
    json_object_foreach (json_object_get(own, "secrets"), name, value)
        if (!json_equal(value, json_object_get(json_object_get(node->record, "secrets"), name)))
            note(service, found, node,
                 json_sprintf("has another %s, which will not work for clients that it sends here",
                              name),
                 0, now);
    json_object_foreach (json_object_get(own, "scenes"), name, value) {
        const json_t *theirs = json_object_get(json_object_get(node->record, "scenes"), name);
        if (theirs && !json_equal(value, theirs))
            note(service, found, node, json_sprintf("has another version of %s or its rules", name),
                 PATIENCE, now);
    }
    if (json_equal(json_object_get(own, "server"), json_object_get(node->record, "server")))
        note(service, found, node,
             json_string("has this one's address; give each its own --advertise"), PATIENCE, now);
}

void agreement_check(Service *service, Micros now) {
    Membership *membership = &service->membership;
    if (now < membership->next_comparison || !membership->published)
        return;
    membership->next_comparison = now + CHECK_EVERY;
    json_t *found = json_object();
    list_each (node, &cluster_directory(service->cluster)->nodes)
        if (node->id != cluster_node(service->cluster) && !node->is_quiet)
            compare(service, found, node, now);
    json_decref(membership->differences);
    membership->differences = found;
}
