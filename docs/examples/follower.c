// Joins a room, pushes its own mover to the right for a second, and prints where it gets to.
#include <jostle.h>
#include <stdio.h>

int main(void) {
    Jostle *client;
    if (jostle_connect(NULL, &client) < 0)
        return 1;
    jostle_join(client, "follower", NULL);
    double start = -1;
    for (int frame = 0; frame < 3000 && jostle_status(client)->state != JOSTLE_ENDED; frame++) {
        jostle_poll(client, 16); // a game passes 0, and waits for its display instead
        const JostleWorld *world = jostle_world(client);
        const JostleMover *me = world ? jostle_find(client, world->mover) : NULL;
        if (!me)
            continue;
        start = start < 0 ? world->time : start;
        jostle_push(client, 0, 100, 0);
        if (world->time > start + 1) {
            printf("at %.2f, %.2f with %zu movers in view\n", me->x, me->y, world->count);
            break;
        }
    }
    jostle_close(client);
    return start < 0;
}
