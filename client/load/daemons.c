#include "client/load/daemons.h"

enum { MAX_DAEMONS = 4096 };

// Each host is looked up once in a run, since that blocks.
static const KnownDaemon *find_or_add(Run *run, const Address *address) {
    list_each (known, &run->daemons)
        if ((*known)->address.port == address->port &&
            strcmp((*known)->address.host, address->host) == 0)
            return *known;
    if (run->daemons.count == MAX_DAEMONS)
        return NULL;
    KnownDaemon known = {*address, address_resolve(address, &(Error){0})};
    list_push(&run->daemons, memory_copy(&known, sizeof known));
    return run->daemons.items[run->daemons.count - 1];
}

Link *daemons_dial(Run *run, uv_loop_t *loop, const Address *address, const LinkHooks *hooks,
                   void *owner) {
    uv_mutex_lock(&run->lock);
    const KnownDaemon *known = find_or_add(run, address);
    uv_mutex_unlock(&run->lock);
    return known && known->found
               ? link_open(loop, &known->address, known->found->ai_addr, hooks, owner)
               : NULL;
}

void daemons_free(Run *run) {
    list_each (known, &run->daemons) {
        if ((*known)->found)
            freeaddrinfo((*known)->found);
        free(*known);
    }
    list_free(&run->daemons);
}
