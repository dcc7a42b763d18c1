// What the unit tests share: one rig at a time, and assertions that say what was wrong.
#pragma once

#include "tests/rig.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

// cmocka has a `fail` of its own.
#undef fail
#include <cmocka.h>

#define G 9.8

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

#define TEST(name) static void name(void **state UNUSED)
#define CASE(name) cmocka_unit_test_teardown(name, close_rig)
#define PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

#define FORMAT_INTO(text, format)                                                                  \
    char text[16384];                                                                              \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    assert_in_range(vsnprintf(text, sizeof(text), format, arguments), 0, sizeof(text) - 1);        \
    va_end(arguments)

// Opening another, or the end of the test, closes it.
extern Rig *rig;
int close_rig(void **state);

void open_paused(const char *scene, ...) PRINTF(1);
void open_live(const char *scene, ...) PRINTF(1);
void open_with(const char *scene, ServiceConfig config);

// Caps the process's memory and processor time, as the tests of docs/limits.md want.
void cap_process(void);

// A command's reply, however long it has to wait for its turn.
json_t *ask(Peer *peer, const char *command, ...) PRINTF(2);

// The command must succeed, or be refused with this code and a message that has these words.
json_t *call(const char *command, ...) PRINTF(1);
json_t *call_as(Peer *peer, const char *command, ...) PRINTF(2);
void assert_refused(json_t *reply, const char *code, const char *words);

// How many seeds to run, and the first, as JOSTLE_SEEDS=FIRST,COUNT may say.
uint64_t seeds_wanted(uint64_t *first, uint64_t usual);

// Steps the paused room.
void run_for(double seconds);
void run_ticks(int ticks);

typedef struct {
    uint32_t id;
    Vec at, velocity;
    double speed, mass, radius, omega, angle;
} Seen;

// These last until the next call of either.
Seen see(const char *mover);
const Seen *see_all(uint32_t *count);

// What `get` gives for one mover, and one number of a link.
json_t *details_of(const char *mover);
double link_figure(const char *link, const char *key);

Vec force_on(const char *mover, const char *cause);
const char *current_hash(void);
double statistic(const char *key);

// Joins as a spectator that takes every kind of event. `events_of` waits for those under way, and
// returns them as "enter 1 pond; exit 1 pond", having forgotten them.
Peer *open_witness(void);
const char *events_of(Peer *witness);
// The same for any peer, showing the given keys of each event.
const char *describe_events(Peer *peer, const char *const *keys, size_t key_count);

static inline Vec polar(double size, double degrees) {
    return (Vec){size * cos(degrees * PI / 180), size * sin(degrees * PI / 180)};
}

void check_near(double got, double want, double within, const char *what, const char *file,
                int line);
void check_vec(Vec got, Vec want, double within, const char *what, const char *file, int line);
void check_contains(const char *text, const char *words, const char *file, int line);

#define assert_near(got, want, within) check_near(got, want, within, #got, __FILE__, __LINE__)
#define assert_between(got, low, high)                                                             \
    assert_near(got, ((low) + (high)) / 2.0, ((high) - (low)) / 2.0)
#define assert_vec(got, within, ...)                                                               \
    check_vec(got, (Vec){__VA_ARGS__}, within, #got, __FILE__, __LINE__)
#define assert_same_vec(got, want, within) check_vec(got, want, within, #got, __FILE__, __LINE__)
#define assert_contains(text, words) check_contains(text, words, __FILE__, __LINE__)
