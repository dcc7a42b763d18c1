#include "server/room/presence.h"

#include "base/memory.h"
#include "base/text.h"

// A change is remembered by its ref and by its request id. The rest is room for long steps that end
// among the others.
enum { REMEMBERED_REPLIES = 2 * REMEMBERED_CHANGES + 16 };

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
    list_each (memo, &presence->memos)
        free(memo->reply);
    list_free(&presence->memos);
}

void presence_release(Presence *presence) {
    if (--presence->references)
        return;
    presence_forget(presence);
    free(presence);
}

const Memo *presence_recall(const Presence *presence, uint64_t key) {
    list_each (memo, &presence->memos)
        if (memo->key == key)
            return memo;
    return NULL;
}

// One that is still running is never forgotten, however many come after it.
static void forget_oldest(Presence *presence) {
    for (uint32_t i = 0; i + REMEMBERED_REPLIES < presence->memos.count; i++) {
        if (presence->memos.items[i].reply) {
            free(presence->memos.items[i].reply);
            list_remove(&presence->memos, i);
            return;
        }
    }
}

void presence_remember(Presence *presence, uint64_t key, const char *reply) {
    if (!key)
        return;
    Memo memo = {key, reply ? memory_copy(reply, strlen(reply) + 1) : NULL};
    const Memo *known = presence_recall(presence, key);
    if (known) {
        size_t position = (size_t)(known - presence->memos.items);
        free(known->reply);
        presence->memos.items[position] = memo;
        if (presence->memos.count - position <= (size_t)2 * REMEMBERED_CHANGES)
            return;
        // It ran for so long that it would be forgotten before a repeat could cross its reply.
        list_remove(&presence->memos, position);
    }
    list_push(&presence->memos, memo);
    forget_oldest(presence);
}
