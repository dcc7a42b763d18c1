// Data folders, on a disk that fails in every way.
#include <xxhash.h>

#include "physics/image.h"
#include "server/room/checkpoint.h"
#include "server/store/records.h"
#include "tests/unit/busy_room.h"

static FakeDisk *disk;

static void open_kept(const char *scene, bool paused) {
    close_rig(NULL);
    fake_disk_destroy(disk);
    disk = fake_disk_create();
    open_with(scene, (ServiceConfig){.paused = paused, .disk = &disk->disk});
}

static void restart(void) {
    Error error;
    rig_kill(rig);
    if (!rig_start(rig, &error))
        fail_msg("%s", error.message);
}

static void restart_cleanly(void) {
    assert_true(service_stop(rig->service));
    restart();
}

static double mover_count(void) {
    return json_number_at(call("{op: get}"), "count");
}

// All that can be seen of the room.
static json_t *observe(void) {
    json_t *players = call("{op: players}"), *player;
    size_t index;
    json_array_foreach (json_object_get(players, "players"), index, player)
        json_object_del(player, "connected");
    return json_pack("[OOOOO]", call("{op: get}"), call("{op: geometry}"), players,
                     call("{op: pushes}"), call("{op: get, mover: cart}"));
}

static void run_busy(void (*interrupt)(void), json_t *observations) {
    open_kept(BUSY_ROOM, true);
    Random random = {5};
    for (int tick = 0; tick < 260; tick++) {
        rig->random = (Random){(uint64_t)tick}; // guests are the same, whatever a restart draws
        stir_room(&random, tick);
        run_ticks(1);
        interrupt();
        json_t *seen = observe(), *wanted = json_array_get(observations, (size_t)tick);
        if (wanted && !json_equal(seen, wanted))
            fail_msg("the room differs after tick %d", tick + 1);
        json_array_append_new(observations, seen);
    }
}

static void carry_on(void) {
}

TEST(a_room_restored_at_every_tick_is_the_same_to_the_bit) {
    json_t *observations = json_array();
    run_busy(carry_on, observations);
    assert_true(statistic("awake") < statistic("movers"));
    run_busy(restart, observations);
    run_busy(restart_cleanly, observations);
    json_decref(observations);
}

TEST(a_running_game_loses_under_a_second_and_its_players_resume) {
    open_kept("hockey", false);
    Peer *players[] = {rig_connect(rig), rig_connect(rig)};
    for (int i = 0; i < 2; i++)
        peer_join(players[i], "{}");
    rig_pass(rig, SECOND);
    call("{op: set, mover: puck, at: [56, 21], velocity: [30, 0]}");
    session_hold(&players[1]->session, HOLD_PUSH, 0, &(Vec){0, -50});
    rig_pass(rig, 2 * SECOND);
    players[0]->is_frozen = players[1]->is_frozen = true;
    LIST(uint64_t) hashes = {0};
    double first = json_number_at(call("{op: hello}"), "tick");
    for (int ms = 0; ms < 2500; ms++, rig_pass(rig, MILLISECOND))
        if (json_number_at(call("{op: hello}"), "tick") == first + hashes.count)
            list_push(&hashes, strtoull(current_hash(), NULL, 16));
    assert_between(first + hashes.count - statistic("durable_tick"), 1, 75);

    restart();
    double tick = json_number_at(call("{op: hello}"), "tick");
    assert_between(first + hashes.count - tick, 1, 15);
    assert_int_equal(strtoull(current_hash(), NULL, 16), hashes.items[(size_t)(tick - first)]);
    list_free(&hashes);
    players[0]->is_frozen = players[1]->is_frozen = false;
    call("{op: set, mover: puck, at: [56, 21], velocity: [30, 0]}");
    rig_pass(rig, SECOND);
    for (uint32_t i = 0; i < 2; i++) {
        const Replica *replica = &players[i]->session.replica;
        assert_int_equal(replica->context.mover, 2 + i);
        assert_int_equal(replica->context.epoch, 2);
        assert_contains(buffer_text((Buffer *)&replica->state), "\"score\":[2,0]");
    }
}

TEST(a_player_who_outlasts_the_return_to_a_backup_hears_what_follows) {
    open_kept("boulder", false);
    Peer *player = rig_connect(rig);
    peer_join(player, "{}");
    assert_true(service_stop(rig->service));
    FakeDisk *backup = fake_disk_copy(disk);
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        rig_kill(rig);
        if (is_restored) {
            FakeDisk later = *disk;
            *disk = *backup;
            *backup = later;
        }
        assert_true(rig_start(rig, &(Error){0}));
        rig_pass(rig, 3 * SECOND);
        json_array_clear(player->events);
        for (int i = 0; i < 5; i++)
            call("{op: tell, data: %d}", i);
        rig_pass(rig, SECOND);
        assert_int_equal(json_array_size(player->events), 5);
    }
    fake_disk_destroy(backup);
}

TEST(rooms_that_were_opened_and_closed_stay_so) {
    open_kept("gas", true);
    call("{op: open, room: second, scene: sumo}");
    call("{op: open, room: third, scene: cradle}");
    call("{op: close, room: gas}");
    for (int i = 0; i < 2; i++) {
        restart();
        json_t *rooms = json_object_get(call("{op: rooms}"), "rooms");
        assert_int_equal(json_array_size(rooms), 2);
        assert_string_equal(json_text_at(json_array_get(rooms, 0), "name"), "second");
        assert_near(json_number_at(json_object_get(call("{op: get}"), "state"), "round"), 0, 0);
    }
}

// Two generations, with 2 movers at the second checkpoint and one more in each record after it.
static void fill_folder(void) {
    open_kept("{}", true);
    call("{op: spawn, count: 2}");
    restart();
    for (int i = 0; i < 3; i++)
        call("{op: spawn, at: [%d, 5]}", 5 + 5 * i);
    rig_kill(rig);
}

// Starts on a copy of the folder in which one file has these bytes. Returns the movers, or -1.
static int start_with(const char *path, const char *bytes, size_t length, Error *error) {
    FakeDisk *copy = fake_disk_copy(disk);
    fake_disk_put(copy, path, bytes, length);
    rig->config.disk = &copy->disk;
    rig->log.count = 0;
    int movers = rig_start(rig, error) ? (int)mover_count() : -1;
    rig_kill(rig);
    if (movers < 0)
        assert_true(copy->names.count == disk->names.count &&
                    fake_disk_file(copy, path)->count == length);
    fake_disk_destroy(copy);
    return movers;
}

TEST(a_journal_cut_at_any_byte_gives_the_commands_before_the_cut) {
    fill_folder();
    const Buffer *journal = fake_disk_file(disk, "data/journal-00000002");
    int last = 2, unannounced = 0;
    for (size_t length = FILE_HEADER_BYTES; length <= journal->count; length++) {
        int movers = start_with("data/journal-00000002", journal->items, length, &(Error){0});
        assert_between(movers, last, last + 1);
        unannounced += !strstr(buffer_text(&rig->log), "torn tail");
        last = movers;
    }
    assert_int_equal(last, 5);
    assert_int_equal(unannounced, 5); // the cuts that fall between records
}

TEST(a_tail_of_zeros_or_of_rubbish_is_trimmed) {
    fill_folder();
    for (int filler = 0; filler < 200; filler += 99) {
        Buffer journal = {0}, *whole = fake_disk_file(disk, "data/journal-00000002");
        buffer_add(&journal, whole->items, whole->count);
        for (int i = 0; i < 40; i++)
            buffer_add_byte(&journal, (uint8_t)filler);
        assert_int_equal(
            start_with("data/journal-00000002", journal.items, journal.count, &(Error){0}), 5);
        assert_contains(buffer_text(&rig->log), "torn tail of 40 bytes");
        list_free(&journal);
    }
}

TEST(any_flipped_byte_is_refused_by_place_or_loses_nothing) {
    fill_folder();
    list_each (name, &disk->names) {
        Buffer *file = fake_disk_file(disk, name->path);
        bool is_needed = strcmp(name->path, "data/journal-00000002") == 0;
        for (size_t at = 0; at < file->count; at++) {
            Error error = {0};
            char *bytes = memory_copy(file->items, file->count);
            bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
            assert_int_equal(start_with(name->path, bytes, file->count, &error),
                             is_needed ? -1 : 5);
            if (is_needed)
                assert_contains(error.message, "data/journal-00000002: at offset");
            if (strcmp(name->path, "data/checkpoint-00000002") == 0)
                assert_contains(buffer_text(&rig->log), "checkpoint-00000002.damaged");
            free(bytes);
        }
    }
}

TEST(a_checkpoint_cut_at_any_byte_falls_back_unless_that_would_lose_something) {
    fill_folder();
    const Buffer *checkpoint = fake_disk_file(disk, "data/checkpoint-00000002");
    for (size_t length = 0; length < checkpoint->count; length++)
        assert_int_equal(
            start_with("data/checkpoint-00000002", checkpoint->items, length, &(Error){0}), 5);
    Buffer nonsense = {0};
    file_header_write(FILE_CHECKPOINT, &nonsense);
    record_write("\1", 1, &nonsense);
    record_write("no room", 7, &nonsense);
    assert_int_equal(
        start_with("data/checkpoint-00000002", nonsense.items, nonsense.count, &(Error){0}), 5);
    list_free(&nonsense);
    Error error;
    fake_disk_file(disk, "data/journal-00000001")->count -= 3;
    assert_int_equal(start_with("data/checkpoint-00000002", checkpoint->items, 40, &error), -1);
    assert_contains(error.message, "checkpoint-00000002: at offset");
}

TEST(a_newer_format_is_refused_by_name) {
    fill_folder();
    char header[FILE_HEADER_BYTES] = "\x89JOSTLEC";
    header[8] = FORMAT_VERSION + 1;
    uint32_t sum = (uint32_t)XXH3_64bits(header, 12);
    for (int i = 0; i < 4; i++)
        header[12 + i] = (char)(sum >> 8 * i & 0xff);
    Error error;
    assert_int_equal(start_with("data/checkpoint-00000002", header, sizeof header, &error), -1);
    char words[80];
    snprintf(words, sizeof words, "format version %d, and this release reads up to version %d",
             FORMAT_VERSION + 1, FORMAT_VERSION);
    assert_contains(error.message, words);
}

TEST(a_journal_from_another_engine_is_applied_whole_with_a_note) {
    fill_folder();
    RecordFile file;
    record_file_read(&file, &disk->disk, "data/checkpoint-00000002", FILE_CHECKPOINT, &(Error){0});
    Reader *record = &file.records.items[1], in = *record;
    Room *room = room_read(&in, FORMAT_VERSION, (RoomOptions){.clock = {rig->config.host.now, rig}},
                           &(uint32_t){0});
    Buffer bytes = {0};
    world_write_engine(room_instance(room)->world, &bytes);
    room_destroy(room);
    // Its version, and the part that only it can read.
    memset((char *)record->end - bytes.count - 1, 99, bytes.count + 1);
    bytes.count = 0;
    file_header_write(FILE_CHECKPOINT, &bytes);
    list_each (each, &file.records)
        record_write(each->at, reader_left(each), &bytes);
    assert_int_equal(start_with("data/checkpoint-00000002", bytes.items, bytes.count, &(Error){0}),
                     5);
    assert_contains(buffer_text(&rig->log), "from engine version 99");
    list_free(&bytes);
    record_file_free(&file);
}

// Spawns a mover every quarter second across a checkpoint, on a disk that fails for some calls.
// Returns how many calls it made.
static uint32_t survive(uint32_t fail_from, uint32_t fail_until, bool loses_power) {
    open_kept("{}", true);
    rig_kill(rig);
    disk->calls = 0;
    disk->fail_from = fail_from;
    disk->fail_until = fail_until;
    double confirmed = 0, durable = 0;
    bool started = rig_start(rig, &(Error){0});
    for (int i = 0; started && i < 16; i++) {
        rig->now += i == 8 ? 60 * SECOND : 0;
        peer_ask(rig->admin, "{op: spawn, count: 1}");
        rig_pass(rig, SECOND / 4);
        size_t index;
        json_t *reply;
        json_array_foreach (rig->admin->replies, index, reply)
            confirmed = greater(confirmed, json_number_at(reply, "id"));
        durable = i == 4 && disk->calls < fail_from ? 1 : durable;
    }
    if (started && fail_until - fail_from == 1) {
        rig_pass(rig, 3 * SECOND);
        assert_null(service_trouble(rig->service));
        durable = confirmed = mover_count();
    }
    uint32_t calls = disk->calls;
    rig_kill(rig);
    disk->fail_until = 0;
    if (loses_power)
        fake_disk_lose_power(disk);
    restart();
    assert_between(mover_count(), loses_power ? durable : confirmed, 16);
    return calls;
}

TEST(every_call_to_the_disk_fails_in_turn) {
    uint32_t calls = survive(UINT32_MAX - 1, UINT32_MAX, true);
    assert_true(calls > 40);
    for (uint32_t call = 1; call <= calls; call++) {
        for (int loses_power = 0; loses_power < 2; loses_power++) {
            survive(call, call + 1, loses_power);
            survive(call, UINT32_MAX, loses_power);
        }
    }
}

TEST(a_stuck_or_full_disk_delays_no_tick_and_no_player) {
    for (int is_full = 0; is_full < 2; is_full++) {
        open_kept("{player: {name: me, mass: 10}}", false);
        Peer *player = rig_connect(rig), *waiting = rig_connect(rig);
        peer_join(player, "{}");
        rig_pass(rig, SECOND);
        disk->is_stuck = !is_full;
        disk->fail_until = is_full ? UINT32_MAX : 0;
        peer_ask(waiting, "{op: spawn, name: late, at: [5, 5]}");
        session_hold(&player->session, HOLD_PUSH, 0, &(Vec){10, 0});
        rig_pass(rig, 4 * SECOND);
        assert_int_equal(json_array_size(waiting->replies), 0);
        assert_near(see("me").velocity.x, 4, 0.05);
        assert_near(statistic("late_ticks"), 0, 0);
        assert_refused(ask(rig->admin, "{op: reset}"), "busy",
                       is_full ? "No space left" : "too slow");
        assert_refused(ask(rig_connect(rig), "{op: join}"), "busy", "");
        assert_non_null(service_trouble(rig->service));

        disk->is_stuck = false;
        disk->fail_until = 0;
        fake_disk_run_jobs(disk);
        rig_pass(rig, 2 * SECOND);
        assert_int_equal(json_array_size(waiting->replies), 1);
        assert_contains(buffer_text(&rig->log), "has recovered");
        call("{op: pause}");
        uint64_t hash = strtoull(current_hash(), NULL, 16);
        restart();
        assert_int_equal(strtoull(current_hash(), NULL, 16), hash);
    }
}

TEST(a_join_gets_neither_reply_nor_snapshot_until_it_is_written) {
    open_kept("{}", false);
    Peer *peer = rig_connect(rig);
    disk->is_stuck = true;
    peer_ask(peer, "{op: join}");
    rig_pass(rig, SECOND);
    assert_int_equal(json_array_size(peer->replies) + json_array_size(peer->snapshots), 0);
    disk->is_stuck = false;
    fake_disk_run_jobs(disk);
    rig_pass(rig, SECOND);
    assert_true(json_array_size(peer->replies) == 1 && json_array_size(peer->snapshots) > 0);
}

TEST(old_files_are_dropped_and_a_resting_folder_is_left_alone) {
    open_kept("{}", false);
    for (int minute = 0; minute < 5; minute++) {
        rig->now += 60 * SECOND;
        rig_pass(rig, SECOND);
    }
    assert_near(statistic("checkpoints"), 5, 1);
    assert_int_equal(disk->names.count, 4);
    call("{op: pause}");
    rig_pass(rig, 62 * SECOND);
    uint32_t calls = disk->calls;
    rig_pass(rig, 70 * SECOND);
    assert_int_equal(disk->calls, calls);
}

TEST(names_absences_timers_and_integer_keys_survive_a_restart) {
    void (*const restarts[])(void) = {restart, restart_cleanly};
    for (size_t i = 0; i < COUNT_OF(restarts); i++) {
        open_kept(
            "player: {}\nwalls: [{box: [1, 1, 2, 2]}]" WITH_RULES "function on_start(e)\n"
            "  if e.reason == 'open' then room.state{key = 'ready', value = {[3] = true}} end\n"
            "  room.state{key = 'type', value = type((next(room.value('ready'))))}\n"
            "end\n"
            "function on_back(e) room.state{key = 'back', value = e.name} end\n"
            "function on_timer() room.state{key = 'n', value = (room.value('n') or 0) + 1} end",
            true);
        Peer *ada = rig_connect(rig);
        json_t *secret =
            json_incref(json_object_get(call_as(ada, "{op: join, name: ada}"), "resume"));
        call("{op: reset}");
        call("{op: remove, wall: 2}");
        call("{op: timer, name: beat, every: 0.125}");
        call_as(ada, "{op: rename, name: Ada L}");
        service_disconnect(rig->service, ada->connection);
        run_ticks(10);
        restarts[i]();
        call_as(rig_connect(rig), "{op: join, resume: '%s'}", json_string_value(secret));
        json_decref(secret);
        run_ticks(590);
        json_t *got = call("{op: get}"), *shared = json_object_get(got, "state");
        assert_string_equal(
            json_text_at(json_array_get(json_object_get(got, "movers"), 0), "label"), "Ada L");
        assert_string_equal(json_text_at(shared, "back"), "Ada L");
        assert_string_equal(json_text_at(shared, "type"), "number");
        assert_near(json_number_at(shared, "n"), 80, 0);
        assert_int_equal(json_array_size(json_object_get(call("{op: geometry}"), "walls")), 0);
    }
}

TEST(a_new_column_of_movers_is_a_new_format_version) {
    static const uint32_t columns[FORMAT_VERSION + 1] = {[1] = 18, [2] = 23, [3] = 23};
    World *world = world_create(&(WorldDef)WORLD_DEFAULTS, (WorldOptions){0});
    Buffer bytes = {0};
    world_write_movers(world, &bytes);
    Reader in = reader_of(bytes.items, bytes.count);
    assert_int_equal(read_varint(&in), 0);
    assert_int_equal(read_varint(&in), columns[FORMAT_VERSION]);
    list_free(&bytes);
    world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_room_restored_at_every_tick_is_the_same_to_the_bit),
        CASE(a_running_game_loses_under_a_second_and_its_players_resume),
        CASE(a_player_who_outlasts_the_return_to_a_backup_hears_what_follows),
        CASE(rooms_that_were_opened_and_closed_stay_so),
        CASE(a_journal_cut_at_any_byte_gives_the_commands_before_the_cut),
        CASE(a_tail_of_zeros_or_of_rubbish_is_trimmed),
        CASE(any_flipped_byte_is_refused_by_place_or_loses_nothing),
        CASE(a_checkpoint_cut_at_any_byte_falls_back_unless_that_would_lose_something),
        CASE(a_newer_format_is_refused_by_name),
        CASE(a_journal_from_another_engine_is_applied_whole_with_a_note),
        CASE(every_call_to_the_disk_fails_in_turn),
        CASE(a_stuck_or_full_disk_delays_no_tick_and_no_player),
        CASE(a_join_gets_neither_reply_nor_snapshot_until_it_is_written),
        CASE(old_files_are_dropped_and_a_resting_folder_is_left_alone),
        CASE(names_absences_timers_and_integer_keys_survive_a_restart),
        CASE(a_new_column_of_movers_is_a_new_format_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
