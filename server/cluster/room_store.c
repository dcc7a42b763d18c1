#include "server/cluster/room_store.h"

#include "base/text.h"
#include "server/cluster/user_store.h"
#include "server/store/records.h"

// Encoding

// A room's consecutive entries make one request.
typedef struct {
    Buffer *out;
    Name name;
    bool replaces;
    Buffer entries;
} Encoder;

static void flush(Encoder *encoder) {
    if (encoder->entries.count)
        request_write(encoder->out, encoder->replaces ? "replace" : "append", encoder->name, NULL,
                      encoder->entries.items, encoder->entries.count);
    encoder->entries.count = 0;
}

static void add_entry(Encoder *encoder, const char *name, StoredKind kind, Reader body) {
    bool replaces = kind != STORED_CHANGES;
    if (replaces || strcmp(name, encoder->name) != 0) {
        flush(encoder);
        text_copy(encoder->name, sizeof encoder->name, name);
        encoder->replaces = replaces;
    }
    if (replaces)
        buffer_add_varint(&encoder->entries, FORMAT_VERSION);
    buffer_add_byte(&encoder->entries, (uint8_t)kind);
    buffer_add_sized(&encoder->entries, body.at, reader_left(&body));
}

// A room's end comes as a farewell, which no gap can lose.
static void add_entries(Encoder *encoder, Reader in) {
    while (reader_left(&in)) {
        StoredKind kind = read_byte(&in);
        Reader body = read_sized(&in);
        if (kind == STORED_ACCOUNT) {
            user_store_write_change(&body, encoder->out);
            continue;
        }
        Name name;
        read_sized_text(&body, name, sizeof name);
        if (kind != STORED_CLOSE)
            add_entry(encoder, name, kind, body);
    }
    assert(!in.failed);
}

static void add_checkpoint(Encoder *encoder, const StoreWrite *write) {
    Buffer record = {0};
    for (uint32_t index = 1; record.count = 0, write->make(write->context, index, &record);
         index++) {
        Reader image = reader_of(record.items, record.count), rest = image,
               head = read_sized(&rest);
        Name name;
        read_sized_text(&head, name, sizeof name);
        add_entry(encoder, name, STORED_IMAGE, image);
    }
    write->make(write->context, 0, &record);
    Reader first = reader_of(record.items, record.count);
    read_varint(&first);
    add_entries(encoder, read_sized(&first));
    list_free(&record);
}

// For a checkpoint, on the disk's thread.
static void encode(Job *job) {
    RoomStore *rooms = CONTAINER_OF(job, RoomStore, job);
    const StoreWrite *write = rooms->write;
    Encoder encoder = {.out = &rooms->requests};
    if (write->make)
        add_checkpoint(&encoder, write);
    else
        add_entries(&encoder, reader_of(write->record.items, write->record.count));
    flush(&encoder);
    list_free(&encoder.entries);
}

// Farewells

static void add_farewell(Cluster *cluster, const char *name, json_t *facts, Buffer bytes) {
    Farewell farewell = {.facts = facts, .bytes = bytes};
    text_copy(farewell.name, sizeof farewell.name, name);
    json_set_whole(facts, "serial", ++cluster->rooms.last_farewell);
    list_push(&cluster->rooms.farewells, farewell);
}

void cluster_move_room(Cluster *cluster, const char *name, uint32_t heir, const json_t *record,
                       Buffer entries) {
    Buffer bytes = {0}, listing = {0};
    buffer_add_varint(&bytes, FORMAT_VERSION);
    buffer_add(&bytes, entries.items, entries.count);
    json_write(&listing, record);
    add_farewell(
        cluster, name,
        json_pack("{soss}", "heir", json_sprintf("%u", heir), "listing", buffer_text(&listing)),
        bytes);
    list_free(&listing);
    list_free(&entries);
}

void cluster_close_room(Cluster *cluster, const char *name, bool is_standing) {
    add_farewell(cluster, name, json_pack("{sb}", "is_standing", is_standing), (Buffer){0});
}

bool cluster_has_farewell(const Cluster *cluster, const char *name) {
    list_each (farewell, &cluster->rooms.farewells)
        if (!name || strcmp(farewell->name, name) == 0)
            return true;
    return false;
}

static void forget_farewells(RoomStore *rooms, uint32_t count) {
    while (count--) {
        json_decref(rooms->farewells.items[count].facts);
        list_free(&rooms->farewells.items[count].bytes);
        list_remove(&rooms->farewells, count);
    }
}

// Writing

static void start(Store *store, StoreWrite *write) {
    RoomStore *rooms = (RoomStore *)store;
    rooms->write = write;
    rooms->stage = STAGE_WAITING;
    rooms->farewells_in_write = rooms->farewells.count;
    disk_start(write->make ? rooms->disk : NULL, &rooms->job, encode);
}

bool room_store_is_ready(const RoomStore *rooms) {
    return rooms->stage == STAGE_WAITING && atomic_load(&rooms->job.is_done);
}

void room_store_send(RoomStore *rooms, Buffer *out) {
    if (!room_store_is_ready(rooms))
        return;
    rooms->stage = STAGE_SENT;
    buffer_add(out, rooms->requests.items, rooms->requests.count);
    list_free(&rooms->requests);
    for (uint32_t i = 0; i < rooms->farewells_in_write; i++) {
        const Farewell *farewell = &rooms->farewells.items[i];
        request_write(out, farewell->bytes.count ? "move" : "close", farewell->name,
                      farewell->facts, farewell->bytes.items, farewell->bytes.count);
    }
}

void room_store_end(RoomStore *rooms, const char *failure, bool may_have_landed) {
    bool is_sent = rooms->stage == STAGE_SENT;
    if (!is_sent && !(failure && room_store_is_ready(rooms)))
        return;
    rooms->stage = STAGE_DONE;
    list_free(&rooms->requests);
    rooms->write->may_have_landed = is_sent && may_have_landed;
    if (failure)
        text_copy(rooms->write->failure, sizeof rooms->write->failure, failure);
    else
        forget_farewells(rooms, rooms->farewells_in_write);
}

// Nobody can wait for Redis, since its reply would come through the loop.
static bool is_done(Store *store, bool waits) {
    RoomStore *rooms = (RoomStore *)store;
    if (waits && rooms->stage == STAGE_WAITING)
        disk_is_done(rooms->disk, &rooms->job, true);
    if (waits || (store->outage && rooms->stage != STAGE_SENT))
        room_store_end(rooms, store->outage ? store->outage : "Redis was not waited for", true);
    return rooms->stage == STAGE_DONE;
}

static void destroy(Store *store) {
    RoomStore *rooms = (RoomStore *)store;
    forget_farewells(rooms, rooms->farewells.count);
    list_free(&rooms->farewells);
    rooms->stage = STAGE_DONE;
}

Store *cluster_room_store(Cluster *cluster) {
    cluster->rooms.store = (Store){"Redis", start, is_done, .destroy = destroy};
    return &cluster->rooms.store;
}
