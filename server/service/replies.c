#include "server/service/replies.h"

#include <xxhash.h>

enum { MAX_HELD_REPLIES = 8192 };

// `text` is NULL for a command that is still running.
static void cache(const Replies *replies, const ReplyTo *to, const char *text) {
    if (to->seat_replies)
        reply_cache_put(to->seat_replies, to->ref_key, text);
    const Connection *connection = connections_find(replies->connections, to->route.connection);
    if (!connection)
        return;
    reply_cache_put(connection->replies, to->request_key, text);
    reply_cache_put(connection->replies, to->ref_key, text);
}

static void deliver(Replies *replies, const ReplyTo *to, Buffer *text, bool is_cached) {
    route_send(&to->route, text, &replies->sent);
    if (is_cached)
        cache(replies, to, buffer_text(text));
    if (to->starts_stream) {
        const Connection *connection = connections_find(replies->connections, to->route.connection);
        if (connection && connection->member.stream)
            stream_release(connection->member.stream);
    }
    if (to->seat_replies)
        reply_cache_release(to->seat_replies);
}

// Leaves the message, with its ref, in `replies->text`. Takes the reference to it.
static void write_text(Replies *replies, ReplyTo *to, json_t *message) {
    if (to->ref)
        json_object_set_new(message, "ref", to->ref);
    to->ref = NULL;
    replies->text.count = 0;
    json_write(&replies->text, message);
    json_decref(message);
}

void reply_ok(Replies *replies, ReplyTo *to, uint64_t tick, json_t *results) {
    json_t *message = json_pack("{sb}", "ok", true);
    json_set_whole(message, "tick", tick);
    json_object_update(message, results);
    json_decref(results);
    write_text(replies, to, message);
    if (!to->awaits_disk || !replies->persistence) {
        deliver(replies, to, &replies->text, true);
        return;
    }
    HeldReply held = {.to = *to, .write = persistence_request_write(replies->persistence)};
    buffer_add(&held.text, replies->text.items, replies->text.count);
    list_push(&replies->held, held);
    cache(replies, to, NULL);
}

// A refusal changed nothing, so it is not cached, and a repeat may try again. But a command that is
// cached as running must be given an answer there, or its repeats would be ignored for ever.
void reply_refuse(Replies *replies, ReplyTo *to, const Error *error) {
    replies->refusals[error->code]++;
    json_t *message = json_pack("{sb}", "ok", false);
    json_set_text(message, "error", error_code_names[error->code]);
    json_set_text(message, "message", error->message);
    write_text(replies, to, message);
    deliver(replies, to, &replies->text, to->is_cached_as_running);
}

// A WebSocket's client knows a reply by its ref alone, and would wait for ever without it. So the
// ref is sought with a parser that takes what the strict one refused.
void reply_refuse_unread(Replies *replies, const Route *route, const void *body, size_t length,
                         const Error *error) {
    json_t *message = length && length <= MAX_COMMAND_BYTES
                          ? json_loadb(body, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL)
                          : NULL;
    json_t *ref = json_object_get(message, "ref");
    if (strcmp(json_text_at(message, "op"), "ack") != 0) {
        ReplyTo to = {.route = *route,
                      .ref = json_written_size(ref) <= MAX_REF_BYTES ? json_incref(ref) : NULL};
        reply_refuse(replies, &to, error);
    }
    json_decref(message);
}

void reply_defer(const Replies *replies, ReplyTo *to) {
    to->is_cached_as_running = true;
    cache(replies, to, NULL);
}

// A cooked REQ socket repeats both the request id and the body. Other clients repeat the ref.
bool reply_if_repeat(Replies *replies, ReplyTo *to, const Connection *connection,
                     const ReplyCache *seat_replies, const void *body, size_t length) {
    Buffer *text = &replies->text;
    if (to->route.request)
        to->request_key = XXH3_64bits_withSeed(body, length, to->route.request);
    if (to->ref) {
        text->count = 0;
        json_write(text, to->ref);
        to->ref_key = XXH3_64bits(text->items, text->count);
    }
    const CachedReply *cached = reply_cache_find(connection->replies, to->request_key);
    if (!cached)
        cached = reply_cache_find(connection->replies, to->ref_key);
    if (!cached && seat_replies)
        cached = reply_cache_find(seat_replies, to->ref_key);
    if (cached && cached->reply) {
        text->count = 0;
        buffer_add_text(text, cached->reply);
        route_send(&to->route, text, &replies->sent);
    }
    return cached;
}

bool replies_can_await_disk(const Replies *replies, Error *error) {
    const char *trouble = replies->persistence ? persistence_trouble(replies->persistence) : NULL;
    if (trouble)
        return fail(error, ERROR_BUSY, "%s; try again once it has recovered", trouble);
    if (replies->held.count >= MAX_HELD_REPLIES)
        return fail(error, ERROR_BUSY, "the limit of %d replies are waiting for the disk",
                    MAX_HELD_REPLIES);
    return true;
}

void replies_release(Replies *replies) {
    uint32_t kept = 0;
    list_each (held, &replies->held) {
        if (held->write > persistence_last_good_write(replies->persistence)) {
            replies->held.items[kept++] = *held;
            continue;
        }
        deliver(replies, &held->to, &held->text, true);
        list_free(&held->text);
    }
    replies->held.count = kept;
}

void replies_free(Replies *replies) {
    list_each (held, &replies->held) {
        list_free(&held->text);
        if (held->to.seat_replies)
            reply_cache_release(held->to.seat_replies);
    }
    list_free(&replies->held);
    list_free(&replies->text);
}
