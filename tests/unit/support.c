#include "tests/unit/support.h"

#include <sys/resource.h>

Rig *rig;
static LIST(Seen) seen;
static Buffer told;

int close_rig(void **state) {
    (void)state;
    if (rig)
        rig_destroy(rig);
    rig = NULL;
    return 0;
}

void open_with(const char *scene, ServiceConfig config) {
    Error error = {0};
    close_rig(NULL);
    rig = rig_create(scene, config, &error);
    if (!rig)
        fail_msg("line %u of the scene: %s", error.line, error.message);
}

void open_paused(const char *scene, ...) {
    FORMAT_INTO(text, scene);
    open_with(text, (ServiceConfig){.paused = true});
}

void open_live(const char *scene, ...) {
    FORMAT_INTO(text, scene);
    open_with(text, (ServiceConfig){0});
}

// The sanitizers reserve terabytes of address space, and are slow.
void cap_process(void) {
    if (IS_SANITIZED)
        return;
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}), 0);
    assert_int_equal(setrlimit(RLIMIT_CPU, &(struct rlimit){120, 120}), 0);
}

json_t *ask(Peer *peer, const char *command, ...) {
    FORMAT_INTO(text, command);
    // Long traces would otherwise keep every reply.
    while (json_array_size(peer->replies) > 64)
        json_array_remove(peer->replies, 0);
    size_t position = json_array_size(peer->replies);
    peer_ask(peer, text);
    for (int waited = 0; waited < 5000 && json_array_size(peer->replies) == position; waited++)
        rig_pass(rig, MILLISECOND);
    assert_true(json_array_size(peer->replies) > position);
    return json_array_get(peer->replies, position);
}

json_t *call_as(Peer *peer, const char *command, ...) {
    FORMAT_INTO(text, command);
    json_t *reply = ask(peer, "%s", text);
    if (!json_is_true(json_object_get(reply, "ok")))
        fail_msg("%s: %s", text, json_text_at(reply, "message"));
    return reply;
}

json_t *call(const char *command, ...) {
    FORMAT_INTO(text, command);
    return call_as(rig->admin, "%s", text);
}

void assert_refused(json_t *reply, const char *code, const char *words) {
    assert_contains(json_text_at(reply, "message"), words);
    assert_string_equal(json_text_at(reply, "error"), code);
}

uint64_t seeds_wanted(uint64_t *first, uint64_t usual) {
    char *rest = getenv("JOSTLE_SEEDS");
    *first = rest ? strtoull(rest, &rest, 10) : 1;
    return !rest ? usual : *rest ? strtoull(rest + 1, NULL, 10) : 1;
}

void run_ticks(int ticks) {
    call("{op: step, ticks: %d}", ticks);
}

void run_for(double seconds) {
    double rate =
        json_number_at(json_array_get(json_object_get(call("{op: rooms}"), "rooms"), 0), "rate");
    run_ticks((int)round(seconds * rate));
}

static Seen read_mover(json_t *mover) {
    Vec velocity = json_to_vec(json_object_get(mover, "velocity"));
    return (Seen){(uint32_t)json_number_at(mover, "id"),
                  json_to_vec(json_object_get(mover, "at")),
                  velocity,
                  vec_length(velocity),
                  json_number_at(mover, "mass"),
                  json_number_at(mover, "radius"),
                  json_number_at(mover, "omega"),
                  json_number_at(mover, "angle")};
}

double link_figure(const char *link, const char *key) {
    return json_number_at(json_object_get(call("{op: get, link: %s}", link), "link"), key);
}

json_t *details_of(const char *mover) {
    return json_array_get(json_object_get(call("{op: get, mover: %s}", mover), "movers"), 0);
}

Seen see(const char *mover) {
    return read_mover(details_of(mover));
}

const Seen *see_all(uint32_t *count) {
    seen.count = 0;
    double after = 0;
    do {
        json_t *page = call("{op: get, after: %.0f}", after), *mover;
        size_t index;
        json_array_foreach (json_object_get(page, "movers"), index, mover)
            list_push(&seen, read_mover(mover));
        after = json_number_at(page, "next");
    } while (after > 0);
    *count = seen.count;
    return seen.items;
}

Vec force_on(const char *mover, const char *cause) {
    return json_to_vec(json_object_get(json_object_get(details_of(mover), "forces"), cause));
}

const char *current_hash(void) {
    return json_text_at(call("{op: get, after: 4000000000}"), "hash");
}

double statistic(const char *key) {
    return json_number_at(call("{op: stats}"), key);
}

Peer *open_witness(void) {
    Peer *witness = rig_connect(rig);
    peer_join(witness,
              "{role: spectator, events: [enter, exit, lost, message, contact, timer, error]}");
    rig_pass(rig, 50 * MILLISECOND);
    return witness;
}

const char *describe_events(Peer *peer, const char *const *keys, size_t key_count) {
    size_t index;
    json_t *event;
    rig_pass(rig, 100 * MILLISECOND);
    told.count = 0;
    json_array_foreach (peer->events, index, event) {
        buffer_printf(&told, "%s%s", index ? "; " : "", json_text_at(event, "event"));
        for (size_t i = 0; i < key_count; i++) {
            json_t *value = json_object_get(event, keys[i]);
            buffer_printf(&told, "%s%s", value ? " " : "", json_text_at(event, keys[i]));
            if (value && !json_is_string(value))
                json_write(&told, value);
        }
    }
    json_array_clear(peer->events);
    return buffer_text(&told);
}

const char *events_of(Peer *witness) {
    static const char *const keys[] = {"mover", "other", "zone", "wall", "edge", "data", "message"};
    return describe_events(witness, keys, COUNT_OF(keys));
}

void check_near(double got, double want, double within, const char *what, const char *file,
                int line) {
    if (fabs(got - want) <= within)
        return;
    print_error("%s is %.9g, not within %g of %.9g\n", what, got, within, want);
    _fail(file, line);
}

void check_vec(Vec got, Vec want, double within, const char *what, const char *file, int line) {
    if (vec_distance(got, want) <= within)
        return;
    print_error("%s is [%.9g, %.9g], not within %g of [%.9g, %.9g]\n", what, got.x, got.y, within,
                want.x, want.y);
    _fail(file, line);
}

void check_contains(const char *text, const char *words, const char *file, int line) {
    if (strstr(text, words))
        return;
    print_error("\"%s\" is not in: %s\n", words, text);
    _fail(file, line);
}
