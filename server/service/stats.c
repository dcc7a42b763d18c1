#include "server/service/stats.h"

#include "proto/schema/histogram_json.h"
#include "server/service/rooms.h"

enum { TOP_ROOMS = 20 };

typedef struct {
    const char *key;
    double value;
} Figure;

static void add_figures(json_t *object, const Figure *figures, size_t count) {
    for (size_t i = 0; i < count; i++)
        json_set_number(object, figures[i].key, figures[i].value);
}

json_t *describe_daemon(const Service *service, bool is_admin) {
    static const Figure limits[] = {
        {"size", MAX_WORLD_SIZE},
        {"min_rate", MIN_RATE},
        {"max_rate", MAX_RATE},
        {"movers", MAX_MOVERS},
        {"min_radius", MIN_RADIUS},
        {"max_radius", MAX_RADIUS},
        {"min_mass", MIN_MASS},
        {"max_mass", MAX_MASS},
        {"force", MAX_FORCE},
        {"speed", MAX_SPEED},
        {"for", MAX_HOLD_SECONDS},
        {"step", MAX_STEP_TICKS},
        {"command_bytes", MAX_COMMAND_BYTES},
        {"message_bytes", MAX_MESSAGE_BYTES},
        {"nesting", MAX_NESTING},
        {"name_bytes", MAX_NAME_BYTES},
        {"data_bytes", MAX_DATA_BYTES},
        {"say_bytes", MAX_SAY_BYTES},
        {"chat_bytes", MAX_CHAT_BYTES},
        {"state_bytes", MAX_STATE_BYTES},
        {"rooms", MAX_ROOMS},
        {"wall_segments", MAX_WALL_SEGMENTS},
        {"links", MAX_LINKS},
        {"zones", MAX_ZONES},
        {"layers", MAX_LAYERS},
        {"players", MAX_PLAYERS},
        {"holds_per_player", MAX_HOLDS_PER_PLAYER},
        {"holds", MAX_HOLDS},
        {"timers", MAX_TIMERS},
    };
    json_t *ops = json_array(), *events = json_array(), *object = json_object(),
           *results = json_object();
    for (const char *const *name = event_names; *name; name++)
        json_array_append_new(events, json_string(*name));
    json_object_set_new(results, "events", events);
    for (Op op = 0; op < OP_COUNT; op++)
        json_array_append_new(ops, json_string(op_table[op].name));
    add_figures(object, limits, COUNT_OF(limits));
    json_object_update_new(results, json_pack("{ss si sb so so}", "release", JOSTLE_RELEASE,
                                              "protocol", PROTOCOL_VERSION, "admin", is_admin,
                                              "ops", ops, "limits", object));
    json_object_set_new(results, "features",
                        json_pack("[ssssssssssss]", "rename", "chat", "away", "histogram", "shapes",
                                  "geometry_changes", "controls", "prediction", "matches",
                                  "identity", "secrets", "workbench"));
    if (service->cluster) {
        json_array_append_new(json_object_get(results, "features"), json_string("cluster"));
        json_set_whole(results, "node", cluster_node(service->cluster));
    }
    json_set_whole(results, "instance", service->options.run_id);
    return results;
}

static const char *storage_trouble(const Service *service) {
    if (service->cluster && cluster_outage(service->cluster))
        return cluster_outage(service->cluster);
    const char *trouble = service->persistence ? persistence_trouble(service->persistence) : NULL;
    if (trouble)
        return trouble;
    if (*service->accounts.trouble)
        return service->accounts.trouble;
    return service->recording_failed ? "the recording has ended early" : NULL;
}

const char *service_trouble(const Service *service) {
    const char *trouble = storage_trouble(service);
    return !trouble && service->membership.is_draining ? "the daemon is draining" : trouble;
}

static json_t *describe_bounds(const uint64_t counts[BOUND_COUNT], bool with_zeros) {
    json_t *bounds = json_object();
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        if (counts[bound] || with_zeros)
            json_set_whole(bounds, bound_names[bound], counts[bound]);
    return bounds;
}

static void add_usage(json_t *object, const HostedRoom *hosted) {
    json_set_number(object, "cpu", round(hosted->cpu_share * 1e4) / 1e4);
    json_set_whole(object, "memory_bytes", hosted->summary.memory);
    json_object_set_new(object, "bounds", describe_bounds(hosted->bounds, false));
}

// How many movers a room has, and so what it costs, may be a secret.
static bool shows_size(const HostedRoom *hosted, bool is_admin) {
    return is_admin || !hosted->summary.hides_movers;
}

json_t *describe_room(const HostedRoom *hosted, bool is_admin) {
    const RoomSummary *room = &hosted->summary;
    json_t *object =
        json_pack("{ss ss sI si sb si si si}", "name", hosted->name, "scene", room->scene, "tick",
                  (json_int_t)room->tick, "rate", room->rate, "paused", room->is_paused, "movers",
                  shows_size(hosted, is_admin) ? room->movers : 0, "players", room->seated,
                  "max_players", room->max_players);
    if (shows_size(hosted, is_admin))
        add_usage(object, hosted);
    if (room->is_locked)
        json_object_set_new(object, "locked", json_true());
    if (hosted->setup.is_match)
        json_object_set_new(object, "match", json_true());
    if (json_object_size(hosted->setup.params))
        json_object_set(object, "params", hosted->setup.params);
    if (*hosted->setup.code)
        json_set_text(object, "code", hosted->setup.code);
    if (is_admin)
        json_set_whole(object, "seed", room->seed);
    return object;
}

// What a front page needs.
static json_t *describe_scene(const Scene *scene) {
    const SceneDef *def = &scene->def;
    json_t *object = json_pack("{ss}", "name", scene->name);
    if (*def->about)
        json_set_text(object, "about", def->about);
    if (*def->board)
        json_set_text(object, "board", def->board);
    if (def->matches.max)
        json_object_set_new(object, "matches", type_matches.write(NULL, &def->matches, NULL));
    return object;
}

// As its own daemon would describe it, a few seconds ago. NULL if it is not to be shown.
static json_t *describe_listing(const Listing *listing, bool is_admin) {
    json_t *object =
        !*listing->code || is_admin ? json_copy(json_object_get(listing->record, "shown")) : NULL;
    const json_t *hides_movers = json_object_get(listing->record, "hides_movers");
    if (is_admin || !object)
        return object;
    json_object_del(object, "seed");
    if (json_is_true(hides_movers)) {
        json_set_whole(object, "movers", 0);
        json_object_del(object, "cpu");
        json_object_del(object, "memory_bytes");
        json_object_del(object, "bounds");
    }
    return object;
}

// Takes over `room`, which may be NULL. `node` is 0 without a cluster, or while it has no daemon.
static void add_room(json_t *results, json_t *room, uint32_t node, size_t *bytes) {
    // The rest of a message is for the scenes.
    enum { MAX_BYTES = MAX_MESSAGE_BYTES * 3 / 4, BYTES_A_ROOM = 300 };

    if (!room)
        return;
    const json_t *params = json_object_get(room, "params");
    *bytes += BYTES_A_ROOM + (params ? json_written_size(params) : 0);
    if (node)
        json_set_whole(room, "node", node);
    if (*bytes > MAX_BYTES)
        json_object_set_new(results, "partial", json_true());
    else
        json_array_append(json_object_get(results, "rooms"), room);
    json_decref(room);
}

json_t *describe_rooms(const Service *service, const Connection *connection, bool is_admin) {
    json_t *scenes = json_array(), *results = json_pack("{s[]so}", "rooms", "scenes", scenes);
    uint32_t own = service->cluster ? cluster_node(service->cluster) : 0;
    size_t bytes = 0;
    list_each (each, &service->rooms) {
        const HostedRoom *hosted = *each;
        if (hosted->is_open && !hosted->is_closing &&
            (!*hosted->setup.code || is_admin || hosted == connection->room))
            add_room(results, describe_room(hosted, is_admin), own, &bytes);
    }
    const Directory *directory =
        service->cluster ? cluster_directory(service->cluster) : &(Directory){0};
    list_each (listing, &directory->listings)
        if (!json_object_get(results, "partial") && !rooms_find(service, listing->name))
            add_room(results, describe_listing(listing, is_admin),
                     directory_node(directory, listing->node) ? listing->node : 0, &bytes);
    list_each (scene, &service->scenes)
        json_array_append_new(scenes, describe_scene(*scene));
    return results;
}

json_t *describe_nodes(const Service *service) {
    json_t *nodes = json_array();
    list_each (node, &cluster_directory(service->cluster)->nodes) {
        json_t *object =
            json_pack("{sI sO* sO* sf sf sf}", "node", (json_int_t)node->id, "server",
                      json_object_get(node->record, "server"), "url",
                      json_object_get(node->record, "url"), "rooms", node->rooms, "players",
                      node->players, "load", round(node_load(node) * 1e4) / 1e4);
        if (node_is_draining(node))
            json_object_set_new(object, "draining", json_true());
        json_array_append_new(nodes, object);
    }
    return json_pack("{so}", "nodes", nodes);
}

static bool is_among(const HostedRoom *hosted, const HostedRoom *const *top, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (top[i] == hosted)
            return true;
    return false;
}

static double usage_of(const HostedRoom *hosted, bool is_time) {
    return is_time ? hosted->cpu_share : (double)hosted->summary.memory;
}

// Those that take the most time, and then those that take the most memory. Returns how many.
static uint32_t find_top(const Service *service, bool is_admin, const HostedRoom *top[TOP_ROOMS]) {
    for (uint32_t count = 0; count < TOP_ROOMS; count++) {
        bool is_time = count < TOP_ROOMS / 2;
        top[count] = NULL;
        list_each (each, &service->rooms)
            if ((*each)->is_open && shows_size(*each, is_admin) &&
                (is_admin || !*(*each)->setup.code) &&
                (!top[count] || usage_of(*each, is_time) > usage_of(top[count], is_time)) &&
                !is_among(*each, top, count))
                top[count] = *each;
        if (!top[count])
            return count;
    }
    return TOP_ROOMS;
}

static json_t *describe_top(const Service *service, bool is_admin) {
    const HostedRoom *top[TOP_ROOMS];
    json_t *list = json_array();
    for (uint32_t i = 0, count = find_top(service, is_admin, top); i < count; i++) {
        json_t *object = json_pack("{ss}", "name", top[i]->name);
        add_usage(object, top[i]);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *gather(const Service *service, bool is_admin) {
    json_t *stats = json_object();
    const Counters *counters = &service->counters;
    const SendCounters *replied = &service->replies.sent, *streamed = &counters->streamed;
    double movers = 0, awake = 0, players = 0, overloaded = 0, matches = 0;
    list_each (hosted, &service->rooms) {
        const RoomSummary *room = &(*hosted)->summary;
        movers += shows_size(*hosted, is_admin) ? room->movers : 0;
        awake += shows_size(*hosted, is_admin) ? room->awake : 0;
        matches += (*hosted)->setup.is_match;
        players += room->members;
        overloaded += room->is_overloaded;
    }
    const Figure figures[] = {
        {"uptime", (double)(service_now(service) - service->started) / 1e6},
        {"threads", service->workers ? service->workers->count : 0},
        {"rooms", service->rooms.count},
        {"matches", matches},
        {"room_memory_bytes", (double)service->room_memory},
        {"overloaded_rooms", overloaded},
        {"movers", movers},
        {"awake", awake},
        {"players", players},
        {"connections", connections_heard_lately(&service->connections, service_now(service))},
        {"ticks", (double)counters->ticks},
        {"late_ticks", (double)counters->rooms.late_ticks},
        {"dropped_ticks", (double)counters->rooms.dropped_ticks},
        {"messages_received", (double)counters->messages_received},
        {"bytes_received", (double)counters->bytes_received},
        {"messages_sent", (double)(replied->messages + streamed->messages)},
        {"bytes_sent", (double)(replied->bytes + streamed->bytes)},
        {"sends_failed", (double)(replied->failures + streamed->failures)},
        {"inputs", (double)counters->rooms.inputs},
        {"inputs_ignored", (double)counters->rooms.inputs_ignored},
        {"snapshots", (double)counters->rooms.streams.snapshots},
        {"keyframes", (double)counters->rooms.streams.keyframes},
        {"slowdowns", (double)counters->rooms.streams.slowdowns},
        {"rule_errors", (double)counters->rooms.rule_errors},
    };
    add_figures(stats, figures, COUNT_OF(figures));
    Histogram recent = counters->tick_times[0];
    histogram_merge(&recent, &counters->tick_times[1]);
    json_object_set_new(stats, "tick_ms", histogram_summary(&recent));
    json_t *refusals = json_object();
    for (int code = 0; code < ERROR_CODE_COUNT; code++)
        json_set_whole(refusals, error_code_names[code],
                       service->replies.refusals[code] + counters->rooms.refusals[code]);
    json_object_set_new(stats, "refusals", refusals);
    json_object_set_new(stats, "bounds", describe_bounds(counters->rooms.bounds, true));
    json_object_set_new(stats, "top", describe_top(service, is_admin));
    if (service->memory_limit != SIZE_MAX)
        json_set_whole(stats, "room_memory_limit", service->memory_limit);
    if (service->persistence || service->recording)
        json_object_set_new(stats, "disk_ok", json_boolean(!storage_trouble(service)));
    if (storage_trouble(service))
        json_set_text(stats, "disk_trouble", storage_trouble(service));
    if (service->persistence)
        json_set_whole(stats, "checkpoints", persistence_checkpoints(service->persistence));
    if (service->host.add_stats)
        service->host.add_stats(service->host.context, stats);
    return stats;
}

json_t *describe_stats(const Service *service, const HostedRoom *hosted, bool with_histogram,
                       bool is_admin) {
    json_t *stats = gather(service, is_admin);
    if (with_histogram)
        json_object_set_new(stats, "tick_histogram",
                            histogram_to_json(&service->counters.all_tick_times));
    if (service->cluster)
        json_set_whole(stats, "node", cluster_node(service->cluster));
    if (hosted && hosted->stored)
        json_set_whole(stats, "durable_tick", persistence_durable_tick(hosted->stored));
    if (hosted && hosted->summary.engine)
        json_set_text(stats, "engine", hosted->summary.engine);
    return stats;
}
