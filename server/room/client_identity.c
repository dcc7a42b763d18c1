#include "server/room/client_identity.h"

#include "base/text.h"

ClientIdentity *identity_create(uint64_t key, const char *name, Micros heard) {
    ClientIdentity *identity = memory_zeroed(1, sizeof *identity);
    *identity = (ClientIdentity){.references = 1, .key = key, .heard = heard};
    text_copy(identity->name, sizeof identity->name, name);
    return identity;
}

ClientIdentity *identity_for_player(uint32_t player, const char *name, Micros heard) {
    ClientIdentity *identity = identity_create(KEY_PLAYER | player, name, heard);
    identity->player = player;
    return identity;
}

ClientIdentity *identity_retain(ClientIdentity *identity) {
    identity->references++;
    return identity;
}

void identity_release(ClientIdentity *identity) {
    assert(identity->references > 0);
    if (--identity->references == 0)
        free(identity);
}

static int by_key(const void *item, const void *key) {
    uint64_t own = (*(ClientIdentity *const *)item)->key, wanted = *(const uint64_t *)key;
    return (own > wanted) - (own < wanted);
}

ClientIdentity *identities_find(const ClientIdentities *list, uint64_t key) {
    uint32_t position = list_seek(list, &key, by_key);
    return position < list->count && list->items[position]->key == key ? list->items[position]
                                                                       : NULL;
}

void identities_add(ClientIdentities *list, ClientIdentity *identity) {
    assert(!identities_find(list, identity->key));
    uint32_t position = list_seek(list, &identity->key, by_key);
    list_insert(list, position, identity);
}

void identities_prune(ClientIdentities *list) {
    uint32_t kept = 0;
    list_each (identity, list) {
        if ((*identity)->hold_count)
            list->items[kept++] = *identity;
        else
            identity_release(*identity);
    }
    list->count = kept;
}
