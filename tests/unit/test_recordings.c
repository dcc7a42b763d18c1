// Recording a match, playing it back, and verifying it.
#include "server/replay/recording_reader.h"
#include "server/room/state.h"
#include "server/service/state.h"
#include "tests/unit/busy_room.h"
#include "tests/unit/shaped_room.h"

enum { TICKS = 260 };

static FakeDisk *disk;
static json_t *truth; // for each tick: the replies to get and to geometry

static void open_empty(void) {
    close_rig(NULL);
    rig = rig_create(NULL, (ServiceConfig){.paused = true, .disk = &disk->disk}, &(Error){0});
}

static void start_recording(const char *scene) {
    close_rig(NULL);
    fake_disk_destroy(disk);
    disk = fake_disk_create();
    Rig *lender = rig_create(scene, (ServiceConfig){0}, &(Error){0});
    open_empty();
    assert_true(service_add_scene(rig->service, lender->scene, &(Error){0}));
    rig_destroy(lender);
    assert_true(service_record(rig->service, "match", &(Error){0}));
}

static void record_busy_room(void) {
    start_recording(BUSY_ROOM);
    json_decref(truth);
    truth = json_array();
    Random random = {5};
    for (int tick = 0; tick <= TICKS; tick++) {
        run_ticks(tick > 0);
        stir_room(&random, tick);
        json_array_append_new(truth, json_pack("[OOO]", call("{op: get}"), call("{op: geometry}"),
                                               call("{op: players}")));
        rig_pass(rig, 5 * MILLISECOND);
    }
    assert_true(service_stop(rig->service));
}

static void open_replay(void) {
    Error error;
    open_empty();
    if (!service_replay(rig->service, "match", &error))
        fail_msg("%s", error.message);
}

static void assert_same(json_t *got, json_t *wanted, const char *key) {
    if (json_object_get(got, key) || json_object_get(wanted, key))
        assert_true(json_equal(json_object_get(got, key), json_object_get(wanted, key)));
}

static void assert_shows(size_t tick) {
    json_t *wanted = json_array_get(truth, tick), *world = json_array_get(wanted, 0),
           *got = call("{op: get}"), *geometry = call("{op: geometry}"), *mover;
    const char *const keys[] = {"tick", "hash", "count", "state", "walls", "zones", "links",
                                "drag", "id",   "name",  "label", "color", "data",  "owner"};
    size_t index;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_same(got, world, keys[i]);
        assert_same(geometry, json_array_get(wanted, 1), keys[i]);
        json_array_foreach (json_object_get(got, "movers"), index, mover)
            assert_same(mover, json_array_get(json_object_get(world, "movers"), index), keys[i]);
    }
    json_array_foreach (json_object_get(got, "movers"), index, mover)
        assert_same_vec(json_to_vec(json_object_get(mover, "at")),
                        json_to_vec(json_object_get(
                            json_array_get(json_object_get(world, "movers"), index), "at")),
                        0.0014);
    assert_same(call("{op: players}"), json_array_get(wanted, 2), "count");
}

TEST(a_replay_shows_every_tick_by_stepping_and_by_seeking) {
    record_busy_room();
    open_replay();
    for (size_t tick = 0; tick <= TICKS; tick++, run_ticks(1))
        assert_shows(tick);
    Random random = {1};
    for (int i = 0; i < 60; i++) {
        uint32_t tick = random_below(&random, TICKS + 1);
        call("{op: seek, tick: %u}", tick);
        assert_shows(tick);
    }
    assert_near(json_number_at(call("{op: seek, tick: 1e9}"), "tick"), TICKS, 0);
    assert_refused(ask(rig->admin, "{op: spawn}"), "forbidden", "plays a recording");
    assert_refused(ask(rig->admin, "{op: push, mover: cart, force: [1, 0]}"), "forbidden",
                   "plays a recording");
}

static void assert_shows_turns(const Peer *viewer, size_t tick) {
    json_t *wanted = json_array_get(truth, tick), *mover;
    rig_pass(rig, 100 * MILLISECOND);
    assert_has_the_turns(&viewer->session.replica, wanted);
    json_t *got = json_object_get(call("{op: get}"), "movers");
    assert_int_equal(json_array_size(got), json_array_size(wanted));
    size_t index;
    json_array_foreach (got, index, mover) {
        json_t *recorded = json_array_get(wanted, index);
        assert_same_turning(json_number_at(mover, "angle"), json_number_at(mover, "omega"),
                            recorded);
        assert_same_shape(json_object_get(mover, "shape"), 1, json_object_get(recorded, "shape"));
    }
}

TEST(a_replay_has_the_angles_and_shapes_by_stepping_and_by_seeking) {
    enum { LAST = 200 };

    start_recording(SHAPED_ROOM);
    json_decref(truth);
    truth = json_array();
    Random random = {2};
    for (int tick = 0; tick <= LAST; tick++) {
        run_ticks(tick > 0);
        if (tick == 100)
            call("{op: reset}");
        else if (tick % 2)
            reshape_something(&random);
        call("{op: set, mover: beam, data: '%0900d'}", tick); // bytes bring the next keyframe
        json_array_append(truth, json_object_get(call("{op: get}"), "movers"));
        rig_pass(rig, 5 * MILLISECOND);
    }
    assert_true(service_stop(rig->service));
    RecordingReader reader;
    RecordFile file;
    record_file_read(&file, &disk->disk, "match", FILE_RECORDING, &(Error){0});
    assert_true(recording_reader_open(&reader, &file));
    assert_true(reader.keyframes.count > 1); // so that some seeks start from a later one
    recording_reader_close(&reader);

    open_replay();
    Peer *viewer = rig_connect(rig);
    peer_join(viewer, "{shapes: true}");
    for (size_t tick = 0; tick <= 120; tick++, run_ticks(1))
        assert_shows_turns(viewer, tick);
    for (int i = 0; i < 30; i++) {
        uint32_t tick = random_below(&random, LAST + 1);
        call("{op: seek, tick: %u}", tick);
        assert_shows_turns(viewer, tick);
    }
}

TEST(a_replay_streams_at_its_speed_and_pauses_at_the_end) {
    record_busy_room();
    open_replay();
    Peer *viewer = rig_connect(rig);
    const Replica *replica = &viewer->session.replica;
    peer_join(viewer, "{events: [join]}");
    call("{op: speed, speed: 0.5}");
    call("{op: resume}");
    rig_pass(rig, 2 * SECOND);
    assert_near((double)replica->tick, 60, 2);
    assert_int_equal(replica->context.seat, NO_SEAT);
    assert_int_equal(replica->context.player, 3); // above every recorded owner
    assert_string_equal(
        json_text_at(json_array_get(viewer->events, json_array_size(viewer->events) - 1), "name"),
        "p5");
    uint32_t epoch = replica->context.epoch;
    call("{op: speed, speed: 4}");
    rig_pass(rig, 2 * SECOND);
    assert_true(replica->tick == TICKS && replica->context.paused &&
                replica->context.epoch == epoch + 1 && replica->context.speed == 400);
    assert_near(json_number_at(call("{op: resume}"), "tick"), 0, 0);
}

TEST(a_long_recording_is_compact_and_seeks_from_its_keyframes) {
    start_recording("gas");
    run_ticks(500);
    Vec at = see("700").at;
    run_ticks(100);
    service_stop(rig->service);
    assert_true(fake_disk_file(disk, "match")->count < 600 * 1000 + 100000);
    open_replay();
    call("{op: seek, tick: 500}");
    assert_same_vec(see("700").at, at, 0.0014);
}

static size_t bytes_recorded(bool moves_a_wall) {
    start_recording("size: [100, 100]");
    for (int i = 0; i < 500; i++)
        call("{op: spawn, wall: {name: w%d, points: [[%g, 1], [%g, 9]]}}", i, i / 7.0, i / 7.0);
    for (int i = 0; i < 50; i++) {
        if (moves_a_wall)
            call("{op: set, wall: w3, points: [[1, 20], [2, %d]]}", 30 + i);
        run_ticks(1);
    }
    assert_true(service_stop(rig->service));
    return fake_disk_file(disk, "match")->count;
}

TEST(moving_one_wall_records_that_wall_alone) {
    size_t still = bytes_recorded(false);
    assert_between(bytes_recorded(true) - still, 50, 50 * 200);
    open_replay();
    call("{op: seek, tick: 20}");
    json_t *walls = json_object_get(call("{op: geometry}"), "walls");
    assert_int_equal(json_array_size(walls), 500);
    assert_vec(json_to_vec(json_array_get(json_object_get(json_array_get(walls, 3), "points"), 1)),
               0, 2, 50);
}

TEST(verifying_names_the_first_tick_that_differs) {
    record_busy_room();
    open_empty();
    Verdict verdict;
    assert_true(service_verify(rig->service, "match", &verdict, &(Error){0}));
    assert_true(!verdict.differs && verdict.tick == TICKS);

    RecordFile file;
    Buffer forged = {0};
    record_file_read(&file, &disk->disk, "match", FILE_RECORDING, &(Error){0});
    ((char *)memmem(file.blob.bytes, file.blob.length, "\"set\",\"drag\":0.01", 17))[16] = '2';
    file_header_write(FILE_RECORDING, &forged);
    list_each (record, &file.records)
        record_write(record->at, reader_left(record), &forged);
    fake_disk_put(disk, "match", forged.items, forged.count);
    list_free(&forged);
    record_file_free(&file);
    assert_true(service_verify(rig->service, "match", &verdict, &(Error){0}));
    assert_true(verdict.differs);
    assert_int_equal(verdict.tick, 29);
}

TEST(a_recording_holds_no_secret_and_no_private_word) {
    start_recording("{player: {}}");
    Peer *peer = rig_connect(rig);
    const char *token = service_token(rig->service),
               *secret = json_text_at(call_as(peer, "{op: join, name: ada, password: hunter2}"),
                                      "resume");
    call("{op: spawn, name: public, token: '%s', ref: hunter2}", token);
    call("{op: tell, player: 1, data: hunter2}");
    run_ticks(5);
    service_stop(rig->service);
    const Buffer *file = fake_disk_file(disk, "match");
    const char *const words[] = {"ada", "public", token, secret, "hunter2"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_int_equal(memmem(file->items, file->count, words[i], strlen(words[i])) != NULL,
                         i < 2);
}

TEST(a_cut_recording_plays_as_far_as_it_goes_and_a_harmed_one_is_refused) {
    start_recording("{movers: [{velocity: [1, 0]}]}");
    call("{op: resume}");
    rig_pass(rig, SECOND);
    open_empty();
    Buffer *file = fake_disk_file(disk, "match");
    uint32_t whole = file->count;
    double last = -1;
    for (file->count = 0; file->count <= whole; file->count++) {
        open_empty();
        double end = service_replay(rig->service, "match", &(Error){0})
                         ? json_number_at(call("{op: seek, tick: 999}"), "tick")
                         : -1;
        assert_true(end >= last);
        last = end;
    }
    assert_between(last, 45, 60);
    file->count = whole;
    for (uint32_t at = 0; at < whole; at++) {
        Error error;
        file->items[at] ^= 4;
        assert_false(service_replay(rig->service, "match", &error));
        assert_contains(error.message, "match: at offset");
        file->items[at] ^= 4;
    }
}

TEST(a_malformed_frame_changes_nothing_that_is_shown) {
    start_recording("{zones: [{circle: [10, 10, 5]}], movers: [{at: [9, 10]}, {at: [11, 10]}]}");
    run_ticks(5);
    // It drops one mover and takes the other out of the zone. Only its last id is impossible.
    Room *room = runner_room(rig->service->rooms.items[0]->runner);
    StreamMover movers[2] = {stream_mover_of(instance_mover(room->instance, 2),
                                             &(MoverState){.id = 2, .at = {40, 40}, .radius = 1})};
    movers[1] = movers[0];
    movers[1].id = (uint32_t)INT32_MAX + 1;
    Buffer frame = {0};
    TileEncoder encoder = {0};
    buffer_add_varint(&frame, 0);
    tile_encode(&encoder, (MoverSpan){0}, (MoverSpan){movers, 2}, 0, &frame);
    journal_add(room->journals.items[0], room->tick, ENTRY_KEYFRAME, &frame);
    tile_encoder_free(&encoder);
    list_free(&frame);
    look_release(movers[0].look);
    assert_true(service_stop(rig->service));

    open_replay();
    run_ticks(5);
    assert_contains(buffer_text(&rig->log), "the recording is malformed here");
    uint32_t count;
    const Seen *shown = see_all(&count);
    assert_int_equal(count, 2);
    assert_vec(shown[1].at, 0.01, 11, 10);
}

TEST(a_full_disk_ends_the_recording_and_not_the_match) {
    start_recording("gas");
    assert_false(service_record(rig->service, "match", &(Error){0}));
    call("{op: resume}");
    rig_pass(rig, SECOND);
    disk->fail_from = disk->calls + 1;
    disk->fail_until = UINT32_MAX;
    rig_pass(rig, SECOND);
    assert_contains(buffer_text(&rig->log), "the recording ends here: No space left");
    assert_near(json_number_at(call("{op: hello}"), "tick"), 120, 1);
    disk->fail_until = 0;
    open_replay();
    assert_between(json_number_at(call("{op: seek, tick: 999}"), "tick"), 40, 62);
}

TEST(a_spectator_who_leaves_a_replay_takes_no_mover_along) {
    start_recording("movers: [{at: [10, 10], owner: 1}, {at: [20, 10]}]");
    run_ticks(5);
    assert_true(service_stop(rig->service));
    open_replay();
    Peer *watcher = rig_connect(rig);
    assert_near(json_number_at(call_as(watcher, "{op: join}"), "player"), 1, 0);
    call_as(watcher, "{op: leave}");
    assert_near(json_number_at(call("{op: get}"), "count"), 2, 0);
}

static const char *shown(const char *key) {
    return json_text_at(call("{op: geometry}"), key);
}

TEST(a_replay_names_the_level_that_the_room_was_in) {
    static const char *const steps[][2] = {{"{op: save, name: first}", "tanks"},
                                           {"{op: reset, scene: dunes}", "dunes"},
                                           {"{op: reset}", "dunes"},
                                           {"{op: save, name: second}", "dunes"},
                                           {"{op: restore, name: first}", "tanks"},
                                           {"{op: state, key: k, value: {op: reset}}", "tanks"},
                                           {"{op: restore, name: second}", "dunes"},
                                           {"{op: reset, scene: tanks}", "tanks"}};
    start_recording("tanks");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        call("%s", steps[i][0]);
        assert_string_equal(shown("level"), steps[i][1]);
        run_ticks(2);
    }
    assert_true(service_stop(rig->service));
    open_replay();
    for (size_t tick = 0; tick < 2 * COUNT_OF(steps); tick++, run_ticks(1))
        assert_string_equal(shown("level"), steps[tick / 2][1]);
    for (size_t tick = 2 * COUNT_OF(steps); tick-- > 0;) {
        call("{op: seek, tick: %zu}", tick);
        assert_string_equal(shown("level"), steps[tick / 2][1]);
    }
}

TEST(a_replay_has_its_scenes_background_and_without_levels_names_none) {
    start_recording("background: grass.png");
    assert_true(service_stop(rig->service));
    open_replay();
    assert_string_equal(shown("background"), "grass.png");
    assert_null(json_object_get(call("{op: geometry}"), "level"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_replay_shows_every_tick_by_stepping_and_by_seeking),
        CASE(a_replay_has_the_angles_and_shapes_by_stepping_and_by_seeking),
        CASE(a_replay_streams_at_its_speed_and_pauses_at_the_end),
        CASE(a_long_recording_is_compact_and_seeks_from_its_keyframes),
        CASE(moving_one_wall_records_that_wall_alone),
        CASE(verifying_names_the_first_tick_that_differs),
        CASE(a_recording_holds_no_secret_and_no_private_word),
        CASE(a_cut_recording_plays_as_far_as_it_goes_and_a_harmed_one_is_refused),
        CASE(a_malformed_frame_changes_nothing_that_is_shown),
        CASE(a_full_disk_ends_the_recording_and_not_the_match),
        CASE(a_spectator_who_leaves_a_replay_takes_no_mover_along),
        CASE(a_replay_names_the_level_that_the_room_was_in),
        CASE(a_replay_has_its_scenes_background_and_without_levels_names_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
