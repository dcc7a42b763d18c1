// jostle watch: prints the binary stream.
#include <inttypes.h>

#include "base/text.h"
#include "client/cli/cli.h"
#include "client/cli/csv.h"
#include "proto/schema/command.h"
#include "proto/schema/limits.h"

// Long enough to have dialled again, a few times.
#define GIVE_UP_AFTER (10 * SECOND)

enum { MOVERS_SHOWN = 8 };

static void write_pair(Buffer *out, const char *before, double x, double y) {
    buffer_add_text(out, before);
    json_write_number(out, x);
    buffer_add_byte(out, ',');
    json_write_number(out, y);
}

static void write_json_mover(Buffer *out, const JostleMover *mover) {
    buffer_printf(out, "{\"id\":%u", mover->id);
    write_pair(out, ",\"at\":[", mover->x, mover->y);
    write_pair(out, "],\"velocity\":[", mover->vx, mover->vy);
    buffer_add_text(out, "],\"radius\":");
    json_write_rounded(out, mover->radius);
    if (mover->teleports)
        buffer_printf(out, ",\"teleports\":%u", mover->teleports);
    buffer_add_text(out, mover->json[1] == '}' ? "" : ",");
    buffer_add_text(out, mover->json + 1);
}

static void write_json(Buffer *out, Jostle *client, const JostleWorld *world) {
    json_t *state = json_loads(world->state, 0, NULL);
    buffer_printf(out,
                  "{\"type\":\"snapshot\",\"n\":%u,\"epoch\":%u,\"tick\":%" PRIu64 ",\"time\":",
                  world->n, world->epoch, world->tick);
    json_write_number(out, world->time);
    buffer_printf(
        out, ",\"geometry\":%u,\"paused\":%s,\"players\":%u,\"you\":{\"player\":%u},\"state\":",
        world->geometry, world->paused ? "true" : "false", world->players,
        jostle_status(client)->player);
    json_write(out, state);
    json_decref(state);
    buffer_add_text(out, ",\"movers\":[");
    for (size_t i = 0; i < world->count; i++) {
        buffer_add_text(out, i ? "," : "");
        write_json_mover(out, jostle_mover(client, i));
    }
    buffer_add_text(out, "],\"events\":[");
    const char *separator = "";
    for (const char *event; (event = jostle_next_event(client)); separator = ",")
        buffer_printf(out, "%s%s", separator, event);
    buffer_add_text(out, "]}\n");
}

static void write_csv(Buffer *out, Jostle *client, const JostleWorld *world) {
    for (size_t i = 0; i < world->count; i++) {
        const JostleMover *mover = jostle_mover(client, i);
        buffer_printf(out, "%" PRIu64 ",%.4f,%u,", world->tick, world->time, mover->id);
        csv_write_text(out, mover->name);
        write_pair(out, ",", mover->x, mover->y);
        write_pair(out, ",", mover->vx, mover->vy);
        buffer_add_byte(out, ',');
        json_write_rounded(out, mover->radius);
        buffer_add_byte(out, '\n');
    }
}

static void write_plain(Buffer *out, Jostle *client, const JostleWorld *world) {
    buffer_printf(out, "tick %" PRIu64 ", %.2f s, %zu movers%s\n", world->tick, world->time,
                  world->count, world->paused ? ", paused" : "");
    for (size_t i = 0; i < world->count && i < MOVERS_SHOWN; i++) {
        const JostleMover *mover = jostle_mover(client, i);
        char name[MAX_NAME_BYTES + 1];
        buffer_printf(
            out, "%6u  %-12s at %9.3f %9.3f   velocity %8.2f %8.2f\n", mover->id,
            text_make_printable(name, sizeof name, *mover->name ? mover->name : mover->label),
            mover->x, mover->y, mover->vx, mover->vy);
    }
    if (world->count > MOVERS_SHOWN)
        buffer_printf(out, "        and %zu more; --json and --csv print them all\n",
                      world->count - MOVERS_SHOWN);
    for (const char *event; (event = jostle_next_event(client));)
        buffer_printf(out, "        %s\n", event);
}

static int follow(Cli *cli, Jostle *client, double count) {
    bool csv = argument(&cli->arguments, "csv");
    Buffer out = {0};
    buffer_add_text(&out, csv ? "tick,time,id,name,x,y,vx,vy,radius\n" : "");
    int status = EXIT_SUCCESS;
    Micros in_touch = cli_now();
    // Waiting for the seat may have brought the first snapshot with it.
    for (bool is_new = jostle_latest(client);
         count >= 1 && !cli_interrupted && status == EXIT_SUCCESS;) {
        if (is_new) {
            (cli->json ? write_json
             : csv     ? write_csv
                       : write_plain)(&out, client, jostle_latest(client));
            fwrite(out.items, 1, out.count, stdout);
            if (!cli_flush(cli))
                break;
            out.count = 0;
            count--;
            in_touch = cli_now(); // a slow reader may have held us up
        }
        is_new = count >= 1 && jostle_poll(client, 100) > 0;
        const JostleStatus *now = jostle_status(client);
        in_touch = now->state == JOSTLE_RECONNECTING ? in_touch : cli_now();
        if (now->state == JOSTLE_ENDED || cli_now() - in_touch > GIVE_UP_AFTER)
            status =
                cli_complain(EXIT_REFUSED, "%s",
                             now->state == JOSTLE_ENDED ? now->message : "the daemon has gone");
    }
    list_free(&out);
    return status;
}

static json_t *all_event_names(void) {
    json_t *names = json_array();
    for (const char *const *name = event_names; *name; name++)
        json_array_append_new(names, json_string(*name));
    return names;
}

static int run(Cli *cli) {
    double count = INFINITY, rate = 0;
    Error error;
    if (!argument_number(&cli->arguments, "count", 1, 1e15, &count, &error) ||
        !argument_number(&cli->arguments, "rate", 0.001, MAX_RATE, &rate, &error))
        return cli_complain(EXIT_USAGE, "%s", error.message);
    if (cli->json && argument(&cli->arguments, "csv"))
        return cli_complain(EXIT_USAGE, "choose one of --json and --csv");
    const char *view = argument(&cli->arguments, "view");
    json_t *box = view ? cli_value(view, &error) : NULL;
    if (view && !box)
        return cli_complain(EXIT_USAGE, "--view: %s", error.message);
    json_t *fields = json_pack("{ssss}", "role", "spectator", "name", "watch");
    if (rate > 0)
        json_set_number(fields, "rate", rate);
    if (box)
        json_object_set_new(fields, "view", json_pack("{so}", "box", box));
    if (argument(&cli->arguments, "contacts"))
        json_object_set_new(fields, "events", all_event_names());
    cli_catch_interrupts();
    Jostle *client;
    int status = cli_join(cli, fields, &client);
    if (status == EXIT_SUCCESS)
        status = follow(cli, client, count);
    jostle_close(client);
    return status;
}

static const Option options[] = {
    {"rate", "HZ", "snapshots a second (default: the scene's)"},
    {"count", "N", "stop after this many"},
    {"csv", NULL, "print a row for each mover in each snapshot"},
    {"view", "X0,Y0,X1,Y1", "only the movers in and around this box"},
    {"contacts", NULL, "print contact events too"},
    MATCH_OPTIONS,
    {0},
};

const Subcommand watch_tool = {"watch", "Print the stream of snapshots",
                               "--rate 10 --count 100 --csv", options, .run = run};
