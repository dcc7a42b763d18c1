// The exchanges.
#include "server/cluster/cluster.h"

#include <stdio.h>

#include "base/embedded.h"
#include "base/text.h"
#include "server/cluster/room_store.h"
#include "server/cluster/user_store.h"

// A little longer than the time between writes, so that a busy daemon needs no exchange besides.
#define RENEW_EVERY (250 * MILLISECOND)
#define LEAST_GAP (2 * MILLISECOND)

const char *cluster_script(void) {
    return embedded_find(cluster_files, "exchange.lua")->bytes;
}

Cluster *cluster_create(RedisLink *link, Disk *disk, const char *id,
                        const ClusterSecrets *secrets) {
    Cluster *cluster = memory_zeroed(1, sizeof *cluster);
    cluster->link = link;
    cluster->rooms.disk = disk;
    cluster->secrets = *secrets;
    cluster->is_urgent = true;
    text_copy(cluster->id, sizeof cluster->id, id);
    return cluster;
}

void cluster_destroy(Cluster *cluster) {
    directory_clear(&cluster->directory);
    list_free(&cluster->requests);
    free(cluster);
}

Directory *cluster_directory(Cluster *cluster) {
    return &cluster->directory;
}

const ClusterSecrets *cluster_secrets(const Cluster *cluster) {
    return &cluster->secrets;
}

uint32_t cluster_node(const Cluster *cluster) {
    return cluster->node;
}

const char *cluster_outage(const Cluster *cluster) {
    return *cluster->outage ? cluster->outage : NULL;
}

bool cluster_is_recovering(const Cluster *cluster) {
    return cluster->is_recovering;
}

// Requests

static void request(Cluster *cluster, const char *verb, const char *name, const json_t *value) {
    Buffer text = {0};
    if (value)
        json_write(&text, value);
    request_write(&cluster->requests, verb, name, NULL, text.items, text.count);
    list_free(&text);
    cluster->is_urgent = true;
}

void cluster_publish(Cluster *cluster, const char *kind, const char *name, const json_t *record) {
    char key[2 * sizeof(Name)];
    snprintf(key, sizeof key, "%s %s", kind, name);
    request(cluster, "set", key, record);
}

void cluster_list_room(Cluster *cluster, const char *name, const json_t *record) {
    request(cluster, "list", name, record);
}

void cluster_want_room(Cluster *cluster, const char *name) {
    request(cluster, "want", name, NULL);
}

void cluster_give_room(Cluster *cluster, const char *name, uint32_t heir) {
    json_t *node = json_integer(heir);
    request(cluster, "give", name, node);
    json_decref(node);
}

void cluster_fetch_room(Cluster *cluster, const char *name) {
    request(cluster, "fetch", name, NULL);
}

void cluster_leave(Cluster *cluster) {
    request(cluster, "leave", "", NULL);
    cluster->is_leaving = true;
}

bool cluster_has_left(const Cluster *cluster) {
    return cluster->has_left;
}

// Beginning

uint64_t cluster_hurry(Cluster *cluster) {
    cluster->is_urgent = true;
    return cluster->exchanges + 1;
}

uint64_t cluster_last_exchange(const Cluster *cluster) {
    return cluster->last_ended;
}

Micros cluster_due(const Cluster *cluster) {
    if (cluster->last_ended < cluster->exchanges || cluster->has_left)
        return FOREVER;
    bool is_wanted = cluster->is_urgent || room_store_is_ready(&cluster->rooms) ||
                     cluster->users.stage == STAGE_WAITING;
    return cluster->last_begun + (is_wanted && !*cluster->outage ? LEAST_GAP : RENEW_EVERY);
}

static void write_head(const Cluster *cluster, Buffer *out) {
    json_t *head =
        json_pack("{ss so ss sI sI sI}", "id", cluster->id, "node",
                  cluster->node ? json_sprintf("%u", cluster->node) : json_string(""), "generation",
                  cluster->generation, "exchange", (json_int_t)cluster->exchanges, "version",
                  (json_int_t)cluster->version, "settled", (json_int_t)cluster->users.settled);
    if (!cluster->is_greeted) {
        json_set_text(head, "key", cluster->secrets.key);
        json_set_text(head, "token", cluster->secrets.token);
    }
    json_write_sized(out, head);
    json_decref(head);
}

void cluster_begin_exchange(Cluster *cluster, Micros now) {
    Buffer arguments = {0};
    cluster->exchanges++;
    cluster->last_begun = now;
    cluster->is_urgent = false;
    write_head(cluster, &arguments);
    if (cluster->is_greeted) {
        room_store_send(&cluster->rooms, &arguments);
        user_store_send(&cluster->users, &arguments);
        buffer_add(&arguments, cluster->requests.items, cluster->requests.count);
    }
    cluster->is_leaving &= cluster->is_greeted;
    list_free(&cluster->requests);
    cluster->link->call(cluster->link, &arguments);
    list_free(&arguments);
}

// Ending

static json_t *parse(Reader text) {
    return json_loadb((const char *)text.at, reader_left(&text), 0, NULL);
}

static void take_room(Tidings *tidings, const char *name, Reader bytes) {
    FetchedRoom room = {0};
    text_copy(room.name, sizeof room.name, name);
    buffer_add(&room.bytes, bytes.at, reader_left(&bytes));
    list_push(&tidings->rooms, room);
}

static void take_head(Cluster *cluster, Tidings *tidings, const char *status, const json_t *head) {
    const json_t *is_recovering = json_object_get(head, "is_recovering");
    cluster->node = (uint32_t)clamp(json_number_at(head, "node"), 0, UINT32_MAX);
    cluster->version = (uint64_t)clamp(json_number_at(head, "version"), 0, 0x1p53);
    cluster->is_recovering = json_is_true(is_recovering);
    text_copy(cluster->generation, sizeof cluster->generation, json_text_at(head, "generation"));
    if (*json_text_at(head, "key") && *json_text_at(head, "token")) {
        text_copy(cluster->secrets.key, sizeof(Secret), json_text_at(head, "key"));
        text_copy(cluster->secrets.token, sizeof(Secret), json_text_at(head, "token"));
    }
    tidings->is_answered = true;
    tidings->has_lost_data = strcmp(status, "forgotten") == 0;
    tidings->is_deposed = strcmp(status, "deposed") == 0;
    tidings->is_fresh_start = !cluster->is_greeted || strcmp(status, "ok") != 0;
}

static void take_item(Cluster *cluster, Tidings *tidings, const char *kind, const char *name,
                      Reader value, Micros now) {
    if (strcmp(kind, "entry") == 0 && strcmp(name, "news") == 0) {
        json_array_append_new(tidings->news, parse(value));
    } else if (strcmp(kind, "entry") == 0) {
        directory_apply(&cluster->directory, name, value, now);
    } else if (strcmp(kind, "reset") == 0) {
        directory_clear(&cluster->directory);
        tidings->has_missed_news = true;
    } else if (strcmp(kind, "answer") == 0) {
        user_store_take_answer(&cluster->users, value);
    } else if (strcmp(kind, "room") == 0 && strlen(name) <= MAX_NAME_BYTES) {
        take_room(tidings, name, value);
    } else if (strcmp(kind, "lost") == 0) {
        json_object_set_new(tidings->lost, name, json_true());
    } else if (strcmp(kind, "gap") == 0) {
        cluster->rooms.store.has_gap = tidings->has_gap = true;
    } else if (strcmp(kind, "head") == 0) {
        json_t *head = parse(value);
        take_head(cluster, tidings, name, head);
        json_decref(head);
    }
}

static void take_reply(Cluster *cluster, Tidings *tidings, Reader in, Micros now) {
    IndexList quiet = {0};
    while (reader_left(&in) && !in.failed) {
        char kind[16], name[2 * sizeof(Name)];
        read_sized_text(&in, kind, sizeof kind);
        read_sized_text(&in, name, sizeof name);
        Reader value = read_sized(&in);
        if (!in.failed && strcmp(kind, "quiet") == 0)
            list_push(&quiet, (uint32_t)strtoul(name, NULL, 10));
        else if (!in.failed)
            take_item(cluster, tidings, kind, name, value, now);
    }
    indices_sort_uniquely(&quiet);
    list_each (node, &cluster->directory.nodes)
        node->is_quiet = list_find_id(&quiet, node->id);
    list_free(&quiet);
    directory_recount(&cluster->directory);
}

static void note_failure(Cluster *cluster, const char *why) {
    snprintf(cluster->outage, sizeof cluster->outage, "Redis cannot be used: %.170s", why);
    cluster->rooms.store.outage = cluster->outage;
    cluster->is_greeted = cluster->is_leaving = false;
    room_store_end(&cluster->rooms, cluster->outage, true);
}

static void note_success(Cluster *cluster, const Tidings *tidings, bool is_first) {
    Store *store = &cluster->rooms.store;
    cluster->outage[0] = '\0';
    store->outage = NULL;
    store->has_gap |= tidings->is_fresh_start && !is_first;
    cluster->is_greeted = true;
    cluster->is_leaving &= !tidings->is_fresh_start;
    cluster->is_urgent |= tidings->is_fresh_start;
    if (tidings->has_gap)
        room_store_end(&cluster->rooms, "Redis has lost a room's key", true);
    else if (tidings->is_fresh_start && !is_first)
        room_store_end(&cluster->rooms, "Redis has refused a write", false);
    else
        room_store_end(&cluster->rooms, NULL, false);
}

Tidings cluster_end_exchange(Cluster *cluster, Micros now) {
    Buffer reply = {0};
    Error error;
    CallState state = cluster->last_ended < cluster->exchanges
                          ? cluster->link->take(cluster->link, &reply, &error)
                          : CALL_PENDING;
    if (state == CALL_PENDING)
        return (Tidings){0};
    Tidings tidings = {.has_ended = true, .lost = json_object(), .news = json_array()};
    bool is_first = !cluster->node;
    cluster->last_ended = cluster->exchanges;
    take_reply(cluster, &tidings, reader_of(reply.items, reply.count), now);
    list_free(&reply);
    user_store_end(&cluster->users);
    if (tidings.is_answered)
        note_success(cluster, &tidings, is_first);
    else
        note_failure(cluster, state == CALL_FAILED ? error.message : "its reply is malformed");
    cluster->has_left = cluster->is_leaving;
    return tidings;
}

void tidings_free(Tidings *tidings) {
    json_decref(tidings->lost);
    json_decref(tidings->news);
    list_each (room, &tidings->rooms)
        list_free(&room->bytes);
    list_free(&tidings->rooms);
}
