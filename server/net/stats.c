// What the daemon says of itself.
#include "server/net/keeper.h"

#define TICK_TIMES_KEPT (5 * SECOND)

static void rotate_tick_times(Counters *counters, Micros now) {
    if (now - counters->rotated < TICK_TIMES_KEPT)
        return;
    counters->tick_times[1] = counters->tick_times[0];
    memset(&counters->tick_times[0], 0, sizeof(Histogram));
    counters->rotated = now;
}

void stats_record_tick(Service *service, Micros start, Micros end) {
    rotate_tick_times(&service->counters, end);
    service->counters.ticks++;
    histogram_record(&service->counters.tick_times[0], end - start);
    histogram_record(&service->counters.all_tick_times, end - start);
}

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
                        json_pack("[ssss]", "rename", "chat", "away", "histogram"));
    json_set_whole(request->results, "instance", request->service->instance);
    return true;
}

json_t *stats_gather(Service *service) {
    json_t *stats = json_object();
    const Counters *counters = &service->counters;
    double movers = 0, awake = 0, players = 0, overloaded = 0;
    list_each (venue, &service->venues) {
        const Room *room = (*venue)->room;
        movers += world_mover_count(room->instance->world);
        awake += world_awake_count(room->instance->world);
        players += room->players.count;
        overloaded += (*venue)->last_dropped != 0;
    }
    const Figure figures[] = {
        {"uptime", (double)(service_now(service) - service->started) / 1e6},
        {"rooms", service->venues.count},
        {"overloaded_rooms", overloaded},
        {"movers", movers},
        {"awake", awake},
        {"players", players},
        {"connections", connections_heard_lately(service)},
        {"ticks", (double)counters->ticks},
        {"late_ticks", (double)counters->late_ticks},
        {"dropped_ticks", (double)counters->dropped_ticks},
        {"messages_received", (double)counters->messages_received},
        {"bytes_received", (double)counters->bytes_received},
        {"messages_sent", (double)counters->messages_sent},
        {"bytes_sent", (double)counters->bytes_sent},
        {"inputs", (double)counters->inputs},
        {"inputs_ignored", (double)counters->inputs_ignored},
        {"snapshots", (double)counters->snapshots},
        {"keyframes", (double)counters->keyframes},
        {"slowdowns", (double)counters->slowdowns},
        {"rule_errors", (double)counters->rule_errors},
    };
    add_figures(stats, figures, COUNT_OF(figures));
    Histogram recent = counters->tick_times[0];
    histogram_merge(&recent, &counters->tick_times[1]);
    json_object_set_new(stats, "tick_ms", histogram_summary(&recent));
    json_t *refusals = json_object();
    for (int code = 0; code < ERROR_CODE_COUNT; code++)
        json_set_whole(refusals, error_code_names[code], counters->refusals[code]);
    json_object_set_new(stats, "refusals", refusals);
    if (service->keeper || service->tape)
        json_object_set_new(stats, "disk_ok", json_boolean(!service_trouble(service)));
    if (service_trouble(service))
        json_set_text(stats, "disk_trouble", service_trouble(service));
    if (service->keeper)
        json_set_whole(stats, "checkpoints", service->keeper->checkpoints);
    if (service->host.add_stats)
        service->host.add_stats(service->host.context, stats);
    return stats;
}

bool request_stats(Request *request) {
    json_object_update_new(request->results, stats_gather(request->service));
    if (request->command->histogram)
        json_object_set_new(request->results, "tick_histogram",
                            histogram_to_json(&request->service->counters.all_tick_times));
    if (request->venue && request->service->keeper)
        json_set_whole(request->results, "durable_tick", request->venue->durable_tick);
    if (request->venue)
        json_set_text(request->results, "engine",
                      world_kernel_name(request->venue->room->instance->world));
    return true;
}
