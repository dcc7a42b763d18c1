// Writes a first input for each fuzz target into the folders TARGET/ of the current one.
#include <stdio.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "client/lib/prediction.h"
#include "server/service/scheduler.h"
#include "server/service/seats.h"
#include "tests/fuzz/fuzz.h"

static const char *const commands[] = {
    "{op: push, mover: a, force: 40@30, for: 1, as: x, ref: 1}",
    "{op: pull, to: [3, 4]}",
    "{op: blow, force: [1, 0]}",
    "{op: say, data: {a: [1, null]}}",
    "{op: spawn, kind: k, count: 3, radius: [0.2, 1], area: [0, 2, 20, 9], layer: x, hits: [x]}",
    "{op: view, follow: me, radius: 9}",
    "{op: spawn, wall: {circle: [9, 9, 3], bounce: 1}}",
    "{op: set, zone: z, points: [[0, 0], [9, 9], [20, 0]], drag: 2, floor: 1}",
    "{op: spawn, link: {type: spring, a: a, b: [1, 1], stiffness: 9}}",
    "{op: set, mover: b, at: [9, 2], mass: 1e6, fixed: true, owner: 1, color: red, data: 1}",
    "{op: impulse, mover: a, impulse: [900, 1]}",
    "{op: timer, name: t, every: 0.02, data: 1}",
    "{op: state, key: k, value: [1]}",
    "{op: tell, player: 1, data: hi}",
    "{op: remove, mover: b}",
    "{op: query, ray: [[0, 0], [9, 9]]}",
    "{op: query, box: [0, 0, 9, 9]}",
    "{op: spawn, name: x, shape: {points: [[0, 0], [3, 0], [1, 1], [0, 3]]}, lifetime: 9}",
    "{op: push, mover: s, force: [0, 9], point: [1, 0], torque: -3}",
    "{op: spawn, link: {type: slider, a: x, b: s, axis: [0, 1], limits: [0, 2], motor: 1}}",
    "{op: pull, mover: s, to: [9, 9], point: [1, 1]}",
    "{op: set, mover: s, shape: [{circle: 1}, {box: [4, 1], angle: 1}], radius: 2}",
    "{op: geometry, since: 1}",
    "{op: spawn, wall: {arc: [14, 6, 5, 3, 6], one_way: [0, 1], color: none}}",
    "{op: get, link: j}",
    "{op: set, link: j, type: weld, breaks_at: 1}",
    "{op: query, ray: [[0, 3], [30, 3]], radius: 1, ignore: [a]}",
    "{op: impulse, mover: s, impulse: [0, 50], point: [1, 0]}",
    "{op: query, circle: [14, 3, 2], touching: true}",
    "{op: input, buttons: [a], aim: [1, 2], seen: 0.5, tick: 9}",
    "{op: set, mover: a, max_force: 9, control: {type: walker, jump: 2}, predict: false}",
    "{op: query, ray: [[0, 3], [30, 3]], tick: 0}",
    "{op: release}",
    "{op: join, name: n, rate: 5, view: {box: [0, 0, 9, 9]}}",
    "{op: ack, n: 1}",
    "{op: pause}",
    "{op: step, ticks: 3}",
    "{op: resume}",
    "{op: reset}",
    "{op: evict, player: 1}",
    "{op: open, room: r, scene: hockey}",
    "{op: close, room: r}",
};

static Buffer seed;

static void add_piece(void *peer, const void *bytes, size_t length) {
    (void)peer;
    buffer_add(&seed, bytes, length);
    buffer_add_text(&seed, PIECE_MARK);
}

static void save(const char *target) {
    static int count;
    char path[64];
    mkdir(target, S_IRWXU);
    snprintf(path, sizeof path, "%s/seed-%d", target, count++);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(seed.items, 1, seed.count, file) != seed.count || fclose(file) != 0)
        abort();
    seed.count = 0;
}

static void add_records(FakeDisk *disk, const char *path, FileKind kind) {
    RecordFile file;
    record_file_read(&file, &disk->disk, path, kind, &(Error){0});
    list_each (record, &file.records)
        add_piece(NULL, record->at, reader_left(record));
    record_file_free(&file);
}

static void save_texts(void) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        json_t *command = yaml_value(commands[i]);
        json_write(&seed, command);
        json_decref(command);
        add_piece(NULL, "", 0);
        if (i % 4 == 3 || i + 1 == COUNT_OF(commands))
            save("commands");
    }
    // Each built-in scene, after the rules of the same name if it has them.
    for (const EmbeddedFile *file = builtin_files; file->name; file++) {
        if (!strstr(file->name, ".yaml"))
            continue;
        add_piece(NULL, file->bytes, file->length);
        if (file > builtin_files && strstr(file[-1].name, ".lua"))
            buffer_add(&seed, file[-1].bytes, file[-1].length);
        save("scenes");
    }
    buffer_add_text(&seed, "{rules: a, player: {}}" PIECE_MARK
                           "function on_join(e) print(e.name:gsub('%f[%w](%a+)[^x]-%b()%1$', "
                           "'%0'), ('a'):rep(99):find('a*.-b?')) end");
    save("scenes");
    buffer_add_text(&seed, "w\x1b[A\x1b[1;2:3C\x1b[<0;12;7M\x1b[97;5u\x1b[?11u\x1bOB\x1b[O世é\x1b");
    save("terminal");
    input_write(&(Input){.ack = 1,
                         .ack_parts = 1,
                         .wants_keyframe = true,
                         .serial = 1,
                         .count = 4,
                         .holds = {{HOLD_PUSH, 0, .value = {9, 1}},
                                   {HOLD_PULL, 1, .value = {3, 4}, .point = {0.5, 0}},
                                   {HOLD_PUSH, 7, .point = {1, 1}, .torque = -3},
                                   {HOLD_BLOW, 0, .value = {1, 0}}}},
                &seed);
    save("inputs");
    input_write(&(Input){.serial = 2,
                         .count = 1,
                         .holds = {{HOLD_PUSH, 0, .value = {9, 1}}},
                         .tick = 5,
                         .has_buttons = true,
                         .has_aim = true,
                         .buttons = 3,
                         .aim = {4, 5},
                         .seen = 0.5,
                         .ahead = 4,
                         .predicted = {2, {1, 2}},
                         .predicts = true,
                         .wants_scenery = true,
                         .wanted = {2, {1, 3}}},
                &seed);
    save("inputs");
}

// Only a crowd is sent forecasts.
static void save_forecasts(void) {
    Rig *rig = rig_create("{size: [9, 9], movers: [{count: 40, speed: 9, spin: true}]}",
                          (ServiceConfig){0}, &(Error){0});
    Peer *watcher = rig_connect(rig);
    watcher->on_bytes = add_piece;
    peer_join(watcher, "{}");
    rig_pass(rig, SECOND / 4);
    save("snapshots");
    rig_destroy(rig);
}

// From its keyframe on, so that the changes have turns to apply to.
static void save_turns(void) {
    Rig *rig = rig_create("{size: [64, 9], movers: [{count: 3, spin: true, omega: 9}, "
                          "{count: 6, shape: {box: [2, 1]}, radius: [0.5, 1], speed: 30}]}",
                          (ServiceConfig){0}, &(Error){0});
    Peer *watcher = rig_connect(rig);
    watcher->on_bytes = add_piece;
    peer_join(watcher, "{shapes: true}");
    rig_pass(rig, SECOND / 4);
    peer_ask(rig->admin, "{op: set, mover: 4, shape: [{circle: 1}, {capsule: [3, 0.2], angle: 1}, "
                         "{points: [[0, 0], [2, 0], [0, 2]], at: [1, 0]}]}");
    rig_pass(rig, SECOND / 4);
    save("snapshots");
    rig_destroy(rig);
}

// At the pace at which the fuzzer feeds it, so that the predictor finds its own stamps again.
static void save_prediction(void) {
    Rig *rig = rig_create(FUZZ_SCENE, (ServiceConfig){0}, &(Error){0});
    Peer *player = rig_connect(rig);
    player->on_bytes = add_piece;
    peer_join(player, "{shapes: true}");
    for (int frame = 0; frame < 20; frame++) {
        rig_pass(rig, 30 * MILLISECOND);
        session_predict(&player->session, 0, rig->now);
        session_press(&player->session, frame % 2, NULL, rig->now);
    }
    save("snapshots");
    rig_destroy(rig);
}

static void save_move(void) {
    Rig *rig = rig_create(FUZZ_SCENE, (ServiceConfig){0}, &(Error){0});
    Peer *player = rig_connect(rig);
    peer_ask(player, "{op: join}");
    peer_ask(player, "{op: say, data: 1, ref: 1}");
    rig_pass(rig, SECOND / 4);
    HostedRoom *hosted = rig->service->rooms.items[0];
    scheduler_run_here(rig->service, hosted, TURN_PACK);
    Buffer replies = {0};
    seats_write_replies(rig->service, hosted, &replies);
    seed.count = 0;
    buffer_add_varint(&seed, FORMAT_VERSION);
    buffer_add(&seed, hosted->turn.packed.items, hosted->turn.packed.count);
    entry_write(&seed, STORED_REPLIES, &replies);
    save("moves");
    list_free(&replies);
    rig_destroy(rig);
}

static void save_directory(void) {
    static const char *const replies[] = {
        ("reset\t\t\n"
         "entry\tnode 1\t{\"format\":3,\"threads\":2,\"scenes\":{\"test\":\"1\"},\"refuses\":{}}\n"
         "entry\tnode 2\t{\"format\":3,\"scenes\":{\"test\":\"1\"},\"server\":\"tcp://a:1\"}\n"),
        ("entry\towner test\t1\nentry\towner far\t2\n"
         "entry\troom far\t{\"shown\":{\"scene\":\"test\",\"code\":\"BCDFG\",\"max_players\":2,"
         "\"match\":true,\"cpu\":0.1},\"taken\":1,\"kind\":7,\"takes_newcomers\":true,"
         "\"in_use\":true,\"away\":{\"a\":true},\"format\":3}\n"),
        "room\ttest\t\nentry\tclosed a\t{}\n",
        "entry\treferral 2-1\t{\"node\":1,\"client\":5,\"kind\":7,\"opens\":true,\"room\":\"b\"}\n",
        "entry\tnews\t{\"op\":\"ban\",\"node\":\"1\",\"serial\":1,\"user\":\"a\"}\n",
        [7] = "quiet\t2\t\n",
        [10] = ("answer\t\t{\"rows\":[{\"user\":\"a\",\"negated\":\"-1\"}],\"you\":{\"rank\":1}}\n"
                "answer\t\t{\"profile\":{\"k\":\"1\"},\"banned\":true}\n"),
        [16] = "lost\ttest\t\ngap\ttest\t\n",
        NULL,
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++)
        buffer_printf(&seed, "%shead\t%s\t{\"node\":1,\"key\":\"k\",\"token\":\"t\"}\n" PIECE_MARK,
                      replies[i] ? replies[i] : "", i + 1 < COUNT_OF(replies) ? "ok" : "deposed");
    save("directory");
    buffer_add_text(&seed, "/a/up/a/b%20c.js" PIECE_MARK "bytes=1-4");
    save("www");
    buffer_add_text(&seed, "/out/site2/" PIECE_MARK "bytes=-4");
    save("www");
}

static void add_fixture(FakeDisk *disk, uint32_t format, const char *name, FileKind kind) {
    char path[PATH_BYTES], block[4096];
    snprintf(path, sizeof path, JOSTLE_FIXTURES "/format-%u/%s", format, name);
    FILE *file = fopen(path, "rb");
    if (!file)
        abort();
    Buffer bytes = {0};
    for (size_t length; (length = fread(block, 1, sizeof block, file));)
        buffer_add(&bytes, block, length);
    fclose(file);
    fake_disk_put(disk, name, bytes.items, bytes.count);
    add_records(disk, name, kind);
    list_free(&bytes);
}

static void save_format_2(void) {
    FakeDisk *disk = fake_disk_create();
    add_piece(NULL, "2", 1);
    add_fixture(disk, 2, "data/checkpoint-00000003", FILE_CHECKPOINT);
    add_fixture(disk, 2, "data/journal-00000003", FILE_JOURNAL);
    save("journals");
    add_piece(NULL, "2", 1);
    add_fixture(disk, 2, "match.rec", FILE_RECORDING);
    save("recordings");
    fake_disk_destroy(disk);
}

int main(void) {
    save_directory();
    save_format_2();
    save_move();
    save_texts();
    save_prediction();
    save_forecasts();
    save_turns();
    FakeDisk *disk = fake_disk_create();
    Rig *rig = rig_create(FUZZ_SCENE, (ServiceConfig){.disk = &disk->disk}, &(Error){0});
    Peer *player = rig_connect(rig);
    player->on_bytes = add_piece;
    peer_join(player, "{shapes: true}");
    rig_pass(rig, SECOND / 2);
    service_stop(rig->service);
    rig_kill(rig);
    rig_start(rig, &(Error){0});
    service_record(rig->service, "match", &(Error){0});
    seed.count = 0;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        peer_ask(rig->admin, commands[i]);
        rig_pass(rig, 15 * MILLISECOND);
    }
    rig_pass(rig, SECOND / 4);
    save("snapshots");
    add_records(disk, "data/checkpoint-00000003", FILE_CHECKPOINT);
    add_records(disk, "data/journal-00000003", FILE_JOURNAL);
    save("journals");
    add_records(disk, "match", FILE_RECORDING);
    save("recordings");
    const Buffer *match = fake_disk_file(disk, "match");
    buffer_add(&seed, match->items, match->count);
    save("recordings");
    rig_destroy(rig);
    fake_disk_destroy(disk);
}
