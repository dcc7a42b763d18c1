#include "client/lib/lookup.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

struct Lookup {
    atomic_int holders; // the thread, until it has ended; and the caller
    Address address;
    struct addrinfo *found;
};

void lookup_release(Lookup *lookup) {
    if (!lookup || atomic_fetch_sub(&lookup->holders, 1) > 1)
        return;
    if (lookup->found)
        freeaddrinfo(lookup->found);
    free(lookup);
}

static void *run(void *context) {
    Lookup *lookup = context;
    lookup->found = address_resolve(&lookup->address, &(Error){0});
    lookup_release(lookup);
    return NULL;
}

Lookup *lookup_start(const Address *address) {
    Lookup *lookup = memory_zeroed(1, sizeof *lookup);
    lookup->address = *address;
    atomic_init(&lookup->holders, 2);
    // The program's signals are for its own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int errnum = pthread_create(&thread, NULL, run, lookup);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (errnum) {
        free(lookup);
        return NULL;
    }
    pthread_detach(thread);
    return lookup;
}

bool lookup_finish(const Lookup *lookup, Addresses *addresses) {
    if (atomic_load(&lookup->holders) > 1)
        return false;
    addresses->count = 0;
    for (const struct addrinfo *each = lookup->found; each; each = each->ai_next) {
        Address numeric = lookup->address;
        if (getnameinfo(each->ai_addr, each->ai_addrlen, numeric.host, sizeof numeric.host, NULL, 0,
                        NI_NUMERICHOST) == 0)
            list_push(addresses, numeric);
    }
    return true;
}
