// The load tester's check of what its bots decode.
#include "base/text.h"
#include "client/load/audit.h"
#include "tests/unit/support.h"

// It decodes a tick in one room, and is in the watched one when that tick's JSON arrives.
static uint64_t audits_of_frame_from(const char *room) {
    Run run = {.room = "watched"};
    Crew crew = {.run = &run};
    Bot bot = {.crew = &crew, .session.replica.tick = 7};
    text_copy(bot.session.room, sizeof bot.session.room, room);
    audit_note_snapshot(&bot);
    text_copy(bot.session.room, sizeof bot.session.room, run.room);
    crew.orders.json_snapshot = json_pack("{si}", "tick", 7);
    audit_check(&bot);
    json_decref(crew.orders.json_snapshot);
    return crew.tally.audits;
}

TEST(a_frame_from_a_bots_last_match_is_not_held_against_the_watched_room) {
    assert_int_equal(audits_of_frame_from("watched"), 1);
    assert_int_equal(audits_of_frame_from("other"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_frame_from_a_bots_last_match_is_not_held_against_the_watched_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
