// What waits for a room, a client, the disk or another daemon, at its bound in docs/limits.md.
#include "server/room/state.h"
#include "server/runner/state.h"
#include "server/service/scheduler.h"
#include "server/service/state.h"
#include "tests/unit/fleet.h"

enum { MEBIBYTE = 1 << 20 };

static FakeDisk *disk;

static HostedRoom *first_room(void) {
    return rig->service->rooms.items[0];
}

static int close_all(void **state) {
    close_rig(state);
    fake_disk_destroy(disk);
    disk = NULL;
    return 0;
}

static void open_kept(void) {
    disk = fake_disk_create();
    open_with("{}", (ServiceConfig){.paused = true, .disk = &disk->disk});
    call("{op: state, key: k, value: 0}");
    rig_pass(rig, SECOND);
}

static void free_the_disk(void) {
    disk->is_stuck = false;
    fake_disk_run_jobs(disk);
    rig_pass(rig, 2 * SECOND);
}

// Rooms and clients

TEST(a_full_mailbox_takes_one_letter_from_each_connection) {
    open_paused("{}");
    rig_use_threads(rig, 2, 0, 0);
    rig->threads.slow_prefix = "test";
    // A command is reckoned at 16 KiB, so sixteen connections fill it.
    Peer *peers[20];
    for (uint32_t i = 0; i < COUNT_OF(peers); i++) {
        peers[i] = rig_connect(rig);
        for (int k = 0; k < 100; k++)
            peer_ask(peers[i], "{op: players}");
        assert_int_equal(first_room()->tickets.count, i < 16 ? 64 * (i + 1) : 64 * 16 + i - 15);
    }
    rig->threads.slow_prefix = NULL;
    rig_pass(rig, 2 * SECOND);
    for (uint32_t i = 0; i < COUNT_OF(peers); i++)
        assert_int_equal(json_array_size(peers[i]->replies), 100);
}

TEST(a_mailbox_holds_only_so_many_of_one_connections_inputs) {
    open_paused("{player: {}}");
    Peer *player = rig_connect(rig);
    call_as(player, "{op: join, format: binary}");
    rig_use_threads(rig, 2, 0, 0);
    rig->threads.slow_prefix = "test";
    for (uint32_t serial = 1; serial <= 200; serial++) {
        Buffer message = {0};
        input_write(&(Input){.serial = serial}, &message);
        peer_ask_bytes(player, message.items, message.count);
        list_free(&message);
    }
    assert_int_equal(connections_find(&rig->service->connections, player->connection)->inputs_away,
                     64);
    rig->threads.slow_prefix = NULL;
    rig_pass(rig, SECOND);
    assert_near(statistic("inputs"), 64 + 1, 0);
}

// How many of 200 commands, which have waited for so long, one turn takes.
static uint32_t taken_in_a_turn(Micros waited) {
    open_paused("{}");
    first_room()->is_away = true;
    for (int i = 0; i < 200; i++)
        peer_ask(rig_connect(rig), "{op: players}");
    first_room()->is_away = false;
    rig->now += waited;
    rig->reading_takes = 50;
    scheduler_run_here(rig->service, first_room(), TURN_FULL);
    return 200 - first_room()->tickets.count;
}

TEST(letters_that_have_waited_get_more_of_a_turn_up_to_a_bound) {
    uint32_t usual = taken_in_a_turn(0);
    assert_in_range(usual, 10, 30);
    assert_near(taken_in_a_turn(12 * MILLISECOND), 2 * usual, 2);
    assert_near(taken_in_a_turn(400 * MILLISECOND), 4 * usual, 4);
}

TEST(clients_wait_their_turn_while_large_snapshots_fill_a_room) {
    open_paused("{size: [9000, 9000], movers: [{count: 250000}], grace: 600}");
    const StreamPool *pool = &first_room()->runner->streams;

    enum { CLIENTS = 120 };

    for (int i = 0; i < CLIENTS; i++) {
        Peer *stalled = rig_connect(rig);
        call_as(stalled, "{op: join, role: spectator, format: binary, events: []}");
        stalled->is_frozen = true;
    }
    rig_pass(rig, SECOND);
    double begun = statistic("keyframes");
    assert_between(begun, 2, CLIENTS - 2);
    assert_between((double)pool->payload_bytes / MEBIBYTE, 128, 128 + 128 / (begun - 1));
    // Those who took no more of theirs have made way.
    rig_pass(rig, 3500 * MILLISECOND);
    assert_near(statistic("keyframes"), CLIENTS, 0);
}

// The disk

static void set_state(int number, int padding) {
    Buffer text = {0};
    buffer_printf(&text, "{\"op\":\"state\",\"key\":\"k\",\"value\":[%d,\"%*s\"]}", number, padding,
                  "");
    assert_null(peer_ask_bytes(rig_connect(rig), text.items, text.count));
    list_free(&text);
}

static void assert_all_are_answered_and_kept(int count) {
    int answered = 0;
    list_each (peer, &rig->peers)
        answered += *peer != rig->admin && is_ok(json_array_get((*peer)->replies, 0));
    assert_int_equal(answered, count);
    fake_disk_lose_power(disk);
    rig_kill(rig);
    assert_true(rig_start(rig, &(Error){0}));
    json_t *value = json_object_get(json_object_get(call("{op: get}"), "state"), "k");
    assert_int_equal(json_integer_value(json_array_get(value, 0)), count);
}

// The disk may be busy meanwhile, or it may all come between two writes.
TEST(a_checkpoint_replaces_a_journal_that_is_far_behind) {
    enum { CHANGES = 1200, BYTES = 60000 };

    for (int is_busy = 0; is_busy < 2; is_busy++) {
        close_all(NULL);
        open_kept();
        disk->is_stuck = true;
        set_state(1, BYTES);
        rig_pass(rig, is_busy * MILLISECOND);
        assert_int_equal(disk->jobs.count, is_busy);
        for (int i = 2; i <= CHANGES; i++)
            set_state(i, BYTES);
        free_the_disk();
        size_t written = 0;
        list_each (file, &disk->files)
            written += file->bytes.count;
        assert_in_range(written, BYTES, MEBIBYTE);
        assert_all_are_answered_and_kept(CHANGES);
    }
}

TEST(only_so_many_replies_wait_for_the_disk) {
    open_kept();
    disk->is_stuck = true;
    for (int i = 1; i <= 8192; i++)
        set_state(i, 0);
    assert_refused(ask(rig->admin, "{op: state, key: k, value: 0}"), "busy", "8192 replies");
    call("{op: get}");
    free_the_disk();
    assert_all_are_answered_and_kept(8192);
}

// Recordings

static uint64_t bytes_written;

static int count_bytes(Disk *self UNUSED, int file UNUSED, const void *bytes UNUSED,
                       size_t length) {
    bytes_written += length;
    return 0;
}

static void open_recorded(void) {
    disk = fake_disk_create();
    Rig *lender = rig_create("{}", (ServiceConfig){0}, &(Error){0});
    open_with(NULL, (ServiceConfig){.disk = &disk->disk});
    assert_true(service_add_scene(rig->service, lender->scene, &(Error){0}));
    rig_destroy(lender);
    assert_true(service_record(rig->service, "match", &(Error){0}));
}

// Adds entries that a reader would pass over, until the recording ends. Returns their mebibytes.
static uint32_t record_until(const char *why) {
    enum { UNKNOWN_ENTRY = 127, MEBIBYTES = 5 };

    Room *room = runner_room(first_room()->runner);
    Buffer filler = {0};
    list_clear_to(&filler, MEBIBYTES * MEBIBYTE);
    uint32_t added = 0;
    for (; room->journals.count && added < 3000; added += MEBIBYTES) {
        journal_add(room->journals.items[0], room->tick, (EntryKind)UNKNOWN_ENTRY, &filler);
        rig_pass(rig, 20 * MILLISECOND);
    }
    list_free(&filler);
    assert_contains(buffer_text(&rig->log), why);
    double tick = json_number_at(call("{op: get}"), "tick");
    rig_pass(rig, SECOND);
    assert_near(json_number_at(call("{op: get}"), "tick"), tick + 60, 1);
    return added;
}

TEST(a_recording_ends_at_its_largest_and_the_match_goes_on) {
    open_recorded();
    disk->disk.write = count_bytes;
    assert_in_range(record_until("the recording ends here: it has reached the limit of 2 GiB"),
                    2048, 2053);
    assert_in_range(bytes_written / MEBIBYTE, 2048 - 10, 2048);
}

TEST(a_recording_ends_when_the_disk_is_far_behind_and_the_match_goes_on) {
    open_recorded();
    disk->is_stuck = true;
    assert_in_range(record_until("the recording ends here: the disk is 64 MiB behind"), 64, 74);
    free_the_disk();
}

// Other daemons

static uint32_t referrals_at(const Machine *machine) {
    return cluster_directory(machine->rig->service->cluster)->referrals.count;
}

TEST(clients_on_their_way_are_remembered_only_so_many_and_for_so_long) {
    open_fleet(2, "{max_players: 9000}", (ServiceConfig){.paused = true}, 1);
    Machine *door = &fleet.machines[1];

    enum { CLIENTS = 4200 };

    for (int i = 0; i < CLIENTS; i++)
        peer_ask(rig_connect(door->rig), "{op: join, scene: test}");
    fleet_pass(SECOND);
    list_each (peer, &door->rig->peers)
        if (*peer != door->rig->admin)
            assert_refused(json_array_get((*peer)->replies, 0), "moved", fleet.machines[0].server);
    for (uint32_t i = 0; i < fleet.count; i++)
        assert_int_equal(referrals_at(&fleet.machines[i]), 4096);
    Traveller *next = fleet_join(door, "{scene: test, name: next}");
    fleet_await(is_seated(next), SECOND);
    assert_int_equal(referrals_at(door), 4096);
    fleet_await(!referrals_at(door) && !referrals_at(&fleet.machines[0]), 3500 * MILLISECOND);
    // The room has an owner and a listing, and each daemon a record.
    assert_int_equal(test_redis_do("HLEN jostle:directory"), 4);
}

#define DISK_CASE(name) cmocka_unit_test_teardown(name, close_all)

int main(void) {
    cap_process();
    const struct CMUnitTest tests[] = {
        CASE(a_full_mailbox_takes_one_letter_from_each_connection),
        CASE(a_mailbox_holds_only_so_many_of_one_connections_inputs),
        CASE(letters_that_have_waited_get_more_of_a_turn_up_to_a_bound),
        CASE(clients_wait_their_turn_while_large_snapshots_fill_a_room),
        DISK_CASE(a_checkpoint_replaces_a_journal_that_is_far_behind),
        DISK_CASE(only_so_many_replies_wait_for_the_disk),
        DISK_CASE(a_recording_ends_at_its_largest_and_the_match_goes_on),
        DISK_CASE(a_recording_ends_when_the_disk_is_far_behind_and_the_match_goes_on),
        FLEET_CASE(clients_on_their_way_are_remembered_only_so_many_and_for_so_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
