// Drives libjostle from standard input, for test_sessions.py, which gives the lines' meaning.
#include <jostle.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void look_for(Jostle *client, const char *name) {
    const JostleWorld *world = jostle_latest(client);
    bool is_seen = false;
    for (size_t i = 0; world && i < world->count; i++)
        is_seen |= strcmp(jostle_mover(client, i)->name, name) == 0;
    printf("{\"sees\": %s}\n", is_seen ? "true" : "false");
}

static void obey(Jostle *client, char *line) {
    char *rest = strchr(line, ' ') + 1;
    if (strncmp(line, "join ", 5) == 0)
        jostle_join(client, rest, NULL);
    else if (strncmp(line, "push ", 5) == 0)
        jostle_push(client, 0, strtod(rest, NULL), 0);
    else if (strncmp(line, "look ", 5) == 0)
        look_for(client, rest);
    else if (jostle_send(client, rest) < 0)
        abort();
}

static void report(Jostle *client) {
    static uint32_t player, epoch;
    static bool has_ended;
    for (const char *event; (event = jostle_next_event(client));)
        printf("{\"event\": %s}\n", event);
    for (const char *reply; (reply = jostle_next_reply(client, NULL));)
        printf("{\"reply\": %s}\n", reply);
    const JostleStatus *status = jostle_status(client);
    const JostleWorld *world = jostle_latest(client);
    if (world && status->state == JOSTLE_JOINED &&
        (status->player != player || world->epoch != epoch)) {
        player = status->player;
        epoch = world->epoch;
        printf("{\"seat\": [%u, %u]}\n", player, epoch);
    }
    if (status->state == JOSTLE_ENDED && !has_ended)
        puts("{\"ended\": true}");
    has_ended = status->state == JOSTLE_ENDED;
    fflush(stdout);
}

int main(int count, char **arguments) {
    Jostle *client;
    if (count != 2 || jostle_connect(arguments[1], &client) < 0)
        return 1;
    jostle_use(client, "token", getenv("JOSTLE_TOKEN"));
    setvbuf(stdin, NULL, _IONBF, 0); // so that poll sees every line that has not been read
    for (char line[1024];;) {
        jostle_poll(client, 5);
        report(client);
        if (poll(&(struct pollfd){.events = POLLIN}, 1, 0) <= 0)
            continue;
        if (!fgets(line, sizeof line, stdin))
            break;
        line[strcspn(line, "\n")] = '\0';
        obey(client, line);
    }
    jostle_close(client);
}
