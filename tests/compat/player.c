// Plays through libjostle until the room is paused, and prints what it sees as JSON.
#include <jostle.h>
#include <stdio.h>

int main(void) {
    Jostle *client;
    if (jostle_connect(NULL, &client) < 0 || jostle_join(client, "old", NULL) < 0)
        return 1;
    const JostleWorld *world = NULL;
    while (!world || !world->paused) {
        if (jostle_status(client)->state == JOSTLE_ENDED)
            return 1;
        jostle_poll(client, 20);
        jostle_push(client, 0, 30, 0);
        world = jostle_latest(client);
    }
    printf("{\"tick\": %llu, \"state\": %s, \"movers\": [", (unsigned long long)world->tick,
           world->state);
    for (size_t i = 0; i < world->count; i++) {
        const JostleMover *mover = jostle_mover(client, i);
        printf("%s{\"id\": %u, \"at\": [%f, %f], \"velocity\": [%f, %f], \"radius\": %f, "
               "\"label\": \"%s\"}",
               i ? ", " : "", mover->id, mover->x, mover->y, mover->vx, mover->vy, mover->radius,
               mover->label);
    }
    puts("]}");
    getchar(); // its mover must stay until the test has looked
    jostle_close(client);
}
