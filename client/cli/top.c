// jostle top: which rooms take the daemon's time and memory, and which bounds they hit.
#include <unistd.h>

#include "base/text.h"
#include "client/cli/cli.h"
#include "proto/schema/command.h"

enum { NAME_COLUMNS = 20, ROOMS_SHOWN = 20 };

static int by_cpu(const void *a, const void *b) {
    double first = json_number_at(*(json_t *const *)a, "cpu"),
           second = json_number_at(*(json_t *const *)b, "cpu");
    return (first < second) - (first > second);
}

static void write_bounds(Buffer *out, json_t *bounds, const char *before) {
    const char *name;
    json_t *count;
    json_object_foreach (bounds, name, count) {
        char text[MAX_NAME_BYTES];
        if (json_number_value(count) > 0) {
            buffer_printf(out, "%s%s %.0f", before, text_make_printable(text, sizeof text, name),
                          json_number_value(count));
            before = ", ";
        }
    }
    buffer_add_byte(out, '\n');
}

static double rate_of(const json_t *stats, const json_t *before, const char *key) {
    return (json_number_at(stats, key) - json_number_at(before, key)) /
           greater(json_number_at(stats, "uptime") - json_number_at(before, "uptime"), 1e-3);
}

// `before` is NULL at first, and the rates are then those since the daemon started.
static void write_head(Buffer *out, const json_t *stats, const json_t *before) {
    buffer_printf(
        out, "rooms %.0f, players %.0f, threads %.0f   CPU %.1f%%   ticks %.0f/s, late %.0f/s\n",
        json_number_at(stats, "rooms"), json_number_at(stats, "players"),
        json_number_at(stats, "threads"), 100 * rate_of(stats, before, "cpu_seconds"),
        rate_of(stats, before, "ticks"), rate_of(stats, before, "late_ticks"));
    buffer_printf(out, "memory %.0f MB; the rooms have %.0f of their %.0f MB",
                  json_number_at(stats, "memory_bytes") / 1e6,
                  json_number_at(stats, "room_memory_bytes") / 1e6,
                  json_number_at(stats, "room_memory_limit") / 1e6);
    write_bounds(out, json_object_get(stats, "bounds"), "\nbounds hit: ");
    char trouble[ERROR_MESSAGE_BYTES];
    if (*text_make_printable(trouble, sizeof trouble, json_text_at(stats, "disk_trouble")))
        buffer_printf(out, "NOT STORING: %s\n", trouble);
}

static void write_rooms(Buffer *out, const json_t *list, double node) {
    LIST(json_t *) rooms = {0};
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_number_at(json_array_get(list, i), "node") == node)
            list_push(&rooms, json_array_get(list, i));
    list_sort(&rooms, by_cpu);
    buffer_printf(out, "\n  CPU%%       MB   MOVERS PLAYERS  %-*s  BOUNDS HIT\n", NAME_COLUMNS,
                  "ROOM");
    for (uint32_t i = 0; i < rooms.count && i < ROOMS_SHOWN; i++) {
        const json_t *room = rooms.items[i];
        char name[4 * MAX_NAME_BYTES];
        text_make_printable(name, sizeof name, json_text_at(room, "name"));
        json_t *bounds = json_object_get(room, "bounds");
        buffer_printf(out, "%6.1f %8.1f %8.0f %7.0f  %-*s", 100 * json_number_at(room, "cpu"),
                      json_number_at(room, "memory_bytes") / 1e6, json_number_at(room, "movers"),
                      json_number_at(room, "players"), json_object_size(bounds) ? NAME_COLUMNS : 0,
                      name);
        write_bounds(out, bounds, "  ");
    }
    if (rooms.count > ROOMS_SHOWN)
        buffer_printf(out, "and %u more; --json prints them all\n", rooms.count - ROOMS_SHOWN);
    list_free(&rooms);
}

static void show(const Cli *cli, json_t *stats, const json_t *before, json_t *rooms) {
    if (cli->json) {
        json_object_set(stats, "rooms", rooms);
        cli_print_json(stats);
        return;
    }
    Buffer out = {0};
    buffer_add_text(&out, isatty(STDOUT_FILENO) ? "\x1b[H\x1b[J" : before ? "\n" : "");
    write_head(&out, stats, before);
    write_rooms(&out, rooms, json_number_at(stats, "node"));
    buffer_add_text(&out, isatty(STDOUT_FILENO) ? "\nCtrl-C quits.\n" : "");
    fwrite(out.items, 1, out.count, stdout);
    list_free(&out);
}

static json_t *ask(Cli *cli, Jostle *client, const char *op) {
    json_t *command = json_pack("{ss}", "op", op), *reply = cli_call(cli, client, command);
    json_decref(command);
    return reply;
}

static int follow(Cli *cli, Jostle *client, double count, double every) {
    json_t *before = NULL;
    int status = EXIT_SUCCESS;
    while (status == EXIT_SUCCESS && !cli_interrupted) {
        Micros next = cli_now() + from_seconds(every);
        json_t *stats = ask(cli, client, "stats"),
               *rooms = stats ? ask(cli, client, "rooms") : NULL;
        if (!rooms)
            status = EXIT_REFUSED;
        else if (!json_object_get(stats, "top"))
            status = cli_complain(EXIT_REFUSED, "this daemon is too old to measure its rooms");
        else
            show(cli, stats, before, json_object_get(rooms, "rooms"));
        json_decref(rooms);
        json_decref(before);
        before = stats;
        if (!cli_flush(cli) || --count < 1)
            break;
        while (status == EXIT_SUCCESS && !cli_interrupted && cli_now() < next)
            usleep((useconds_t)sooner(later(next - cli_now(), 0), 100 * MILLISECOND));
    }
    json_decref(before);
    return status;
}

static int run(Cli *cli) {
    double count = INFINITY, every = 1;
    Error error;
    if (!argument_number(&cli->arguments, "count", 1, 1e15, &count, &error) ||
        !argument_seconds(&cli->arguments, "every", 3600, &every, &error))
        return cli_complain(EXIT_USAGE, "%s", error.message);
    cli_catch_interrupts();
    Jostle *client = cli_connect(cli);
    int status = client ? follow(cli, client, count, every) : EXIT_REFUSED;
    jostle_close(client);
    return status;
}

static const Option options[] = {
    {"every", "TIME", "between one look and the next (default 1s)"},
    {"count", "N", "stop after this many"},
    {0},
};

const Subcommand top_tool = {"top", "Show which rooms take the time and the memory",
                             "--every 2s --count 1", options, .run = run};
