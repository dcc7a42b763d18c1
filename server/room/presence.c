#include "server/room/presence.h"

#include "proto/memory.h"
#include "proto/text.h"

Presence *presence_create(uint64_t key, const char *name, Micros now) {
    Presence *presence = memory_zeroed(1, sizeof *presence);
    *presence = (Presence){.references = 1, .key = key, .heard = now};
    text_copy(presence->name, sizeof presence->name, name);
    return presence;
}

Presence *presence_for_player(uint32_t player, const char *name, Micros now) {
    Presence *presence = presence_create(KEY_PLAYER | player, name, now);
    presence->player = player;
    return presence;
}

Presence *presence_retain(Presence *presence) {
    presence->references++;
    return presence;
}

void presence_forget(Presence *presence) {
    for (uint32_t i = 0; presence->memos && i < REMEMBERED_REPLIES; i++)
        free(presence->memos[i].reply);
    free(presence->memos);
    presence->memos = NULL;
}

void presence_release(Presence *presence) {
    if (--presence->references)
        return;
    presence_forget(presence);
    free(presence);
}

const Memo *presence_recall(const Presence *presence, uint64_t key) {
    for (uint32_t i = 0; key && presence->memos && i < REMEMBERED_REPLIES; i++)
        if (presence->memos[i].key == key)
            return &presence->memos[i];
    return NULL;
}

void presence_remember(Presence *presence, uint64_t key, const char *reply) {
    if (!key)
        return;
    if (!presence->memos)
        presence->memos = memory_zeroed(REMEMBERED_REPLIES, sizeof(Memo));
    Memo *memo = (Memo *)presence_recall(presence, key);
    if (!memo)
        memo = &presence->memos[presence->memo_count++ % REMEMBERED_REPLIES];
    free(memo->reply);
    *memo = (Memo){key, reply ? memory_copy(reply, strlen(reply) + 1) : NULL};
}
