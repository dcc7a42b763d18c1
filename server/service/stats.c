#include "server/service/stats.h"

#include "proto/schema/histogram_json.h"

typedef struct {
    const char *key;
    double value;
} Figure;

static void add_figures(json_t *object, const Figure *figures, size_t count) {
    for (size_t i = 0; i < count; i++)
        json_set_number(object, figures[i].key, figures[i].value);
}

bool request_hello(Request *request) {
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
    json_t *ops = json_array(), *events = json_array(), *object = json_object();
    for (const char *const *name = event_names; *name; name++)
        json_array_append_new(events, json_string(*name));
    json_object_set_new(request->results, "events", events);
    for (Op op = 0; op < OP_COUNT; op++)
        json_array_append_new(ops, json_string(op_table[op].name));
    add_figures(object, limits, COUNT_OF(limits));
    json_object_update_new(request->results,
                           json_pack("{ss si sb so so}", "release", JOSTLE_RELEASE, "protocol",
                                     PROTOCOL_VERSION, "admin", request->actor.admin, "ops", ops,
                                     "limits", object));
    json_object_set_new(request->results, "features",
                        json_pack("[ssssssss]", "rename", "chat", "away", "histogram", "shapes",
                                  "geometry_changes", "controls", "prediction"));
    json_set_whole(request->results, "instance", request->service->run_id);
    return true;
}

const char *service_trouble(const Service *service) {
    const char *trouble = service->persistence ? persistence_trouble(service->persistence) : NULL;
    if (trouble)
        return trouble;
    return service->recording_failed ? "the recording has ended early" : NULL;
}

json_t *stats_gather(Service *service) {
    json_t *stats = json_object();
    const Counters *counters = &service->counters;
    const SendCounters *replied = &service->replies.sent, *streamed = &service->streams.sent;
    double movers = 0, awake = 0, players = 0, overloaded = 0;
    list_each (hosted, &service->rooms) {
        const Room *room = (*hosted)->room;
        movers += world_mover_count(room_instance(room)->world);
        awake += world_awake_count(room_instance(room)->world);
        players += room_status(room).members;
        overloaded += (*hosted)->last_dropped != 0;
    }
    const Figure figures[] = {
        {"uptime", (double)(service_now(service) - service->started) / 1e6},
        {"rooms", service->rooms.count},
        {"overloaded_rooms", overloaded},
        {"movers", movers},
        {"awake", awake},
        {"players", players},
        {"connections", connections_heard_lately(&service->connections, service_now(service))},
        {"ticks", (double)counters->ticks},
        {"late_ticks", (double)counters->late_ticks},
        {"dropped_ticks", (double)counters->dropped_ticks},
        {"messages_received", (double)counters->messages_received},
        {"bytes_received", (double)counters->bytes_received},
        {"messages_sent", (double)(replied->messages + streamed->messages)},
        {"bytes_sent", (double)(replied->bytes + streamed->bytes)},
        {"sends_failed", (double)(replied->failures + streamed->failures)},
        {"inputs", (double)counters->inputs},
        {"inputs_ignored", (double)counters->inputs_ignored},
        {"snapshots", (double)service->streams.snapshots},
        {"keyframes", (double)service->streams.keyframes},
        {"slowdowns", (double)service->streams.slowdowns},
        {"rule_errors", (double)counters->rule_errors},
    };
    add_figures(stats, figures, COUNT_OF(figures));
    Histogram recent = counters->tick_times[0];
    histogram_merge(&recent, &counters->tick_times[1]);
    json_object_set_new(stats, "tick_ms", histogram_summary(&recent));
    json_t *refusals = json_object();
    for (int code = 0; code < ERROR_CODE_COUNT; code++)
        json_set_whole(refusals, error_code_names[code], service->replies.refusals[code]);
    json_object_set_new(stats, "refusals", refusals);
    if (service->persistence || service->recording)
        json_object_set_new(stats, "disk_ok", json_boolean(!service_trouble(service)));
    if (service_trouble(service))
        json_set_text(stats, "disk_trouble", service_trouble(service));
    if (service->persistence)
        json_set_whole(stats, "checkpoints", persistence_checkpoints(service->persistence));
    if (service->host.add_stats)
        service->host.add_stats(service->host.context, stats);
    return stats;
}

bool request_stats(Request *request) {
    json_object_update_new(request->results, stats_gather(request->service));
    if (request->command->histogram)
        json_object_set_new(request->results, "tick_histogram",
                            histogram_to_json(&request->service->counters.all_tick_times));
    if (request->hosted && request->service->persistence)
        json_set_whole(
            request->results, "durable_tick",
            persistence_durable_tick(request->service->persistence, request->hosted->room));
    if (request->hosted)
        json_set_text(request->results, "engine",
                      world_kernel_name(room_instance(request->hosted->room)->world));
    return true;
}
