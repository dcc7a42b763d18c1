#include "server/service/replies.h"

#include <xxhash.h>

#include "server/runner/answer.h"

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

void reply_abandon(ReplyTo *to) {
    if (to->seat_replies)
        reply_cache_release(to->seat_replies);
    to->seat_replies = NULL;
    json_decref(to->whereabouts);
    to->whereabouts = NULL;
}

static void deliver(Replies *replies, ReplyTo *to, Buffer *text) {
    route_send(&to->route, text, &replies->sent);
    cache(replies, to, buffer_text(text));
    if (to->starts_stream)
        list_push(&replies->welcomed, to->route.connection);
    reply_abandon(to);
}

void reply_ok(Replies *replies, ReplyTo *to, Buffer *text) {
    if (!to->awaits_disk || !replies->persistence) {
        deliver(replies, to, text);
        return;
    }
    list_push(&replies->held,
              (HeldReply){*to, *text, persistence_request_write(replies->persistence)});
    *text = (Buffer){0};
    to->seat_replies = NULL;
    to->whereabouts = NULL;
}

// A refusal changed nothing, so it is not cached, and a repeat may try again.
void reply_refuse(Replies *replies, ReplyTo *to, json_t *ref, const Error *error) {
    replies->refusals[error->code]++;
    answer_write_refusal(error, error->code == ERROR_MOVED ? to->whereabouts : NULL, ref,
                         &replies->text);
    route_send(&to->route, &replies->text, &replies->sent);
    const Connection *connection = connections_find(replies->connections, to->route.connection);
    if (connection) {
        reply_cache_forget(connection->replies, to->request_key);
        reply_cache_forget(connection->replies, to->ref_key);
    }
    if (to->seat_replies)
        reply_cache_forget(to->seat_replies, to->ref_key);
    reply_abandon(to);
}

// A WebSocket's client knows a reply by its ref alone, and would wait for ever without it. So the
// ref is sought with a parser that takes what the strict one refused.
void reply_refuse_unread(Replies *replies, const Route *route, const void *body, size_t length,
                         const Error *error) {
    json_t *message = length && length <= MAX_COMMAND_BYTES
                          ? json_loadb(body, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL)
                          : NULL;
    json_t *ref = json_object_get(message, "ref");
    if (strcmp(json_text_at(message, "op"), "ack") != 0)
        reply_refuse(replies, &(ReplyTo){.route = *route},
                     json_written_size(ref) <= MAX_REF_BYTES ? ref : NULL, error);
    json_decref(message);
}

void reply_defer(const Replies *replies, const ReplyTo *to) {
    cache(replies, to, NULL);
}

// A cooked REQ socket repeats both the request id and the body. Other clients repeat the ref.
Repeat reply_if_repeat(Replies *replies, ReplyTo *to, const json_t *ref,
                       const Connection *connection, const ReplyCache *seat_replies,
                       const void *body, size_t length) {
    Buffer *text = &replies->text;
    if (to->route.request)
        to->request_key = XXH3_64bits_withSeed(body, length, to->route.request);
    if (ref) {
        text->count = 0;
        json_write(text, ref);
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
    return !cached ? REPEAT_NONE : cached->reply ? REPEAT_ANSWERED : REPEAT_RUNNING;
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
        deliver(replies, &held->to, &held->text);
        list_free(&held->text);
    }
    replies->held.count = kept;
}

Error replies_withdrawal(const Replies *replies, uint64_t write, const char *why) {
    bool is_in_doubt = write && (write <= persistence_last_good_write(replies->persistence) ||
                                 write <= persistence_last_doubtful_write(replies->persistence));
    Error error;
    error_set(&error, is_in_doubt ? ERROR_IN_DOUBT : ERROR_BUSY, "%s, so %s", why,
              is_in_doubt ? "the change may or may not have been made" : "nothing was done");
    return error;
}

void replies_withdraw(Replies *replies, const HostedRoom *room, const char *why) {
    uint32_t kept = 0;
    list_each (held, &replies->held) {
        if (room && held->to.room != room) {
            replies->held.items[kept++] = *held;
            continue;
        }
        json_t *reply = json_loadb(held->text.items, held->text.count, 0, NULL);
        Error error = replies_withdrawal(replies, held->write, why);
        reply_refuse(replies, &held->to, json_object_get(reply, "ref"), &error);
        json_decref(reply);
        list_free(&held->text);
    }
    replies->held.count = kept;
}

void replies_free(Replies *replies) {
    list_each (held, &replies->held) {
        list_free(&held->text);
        reply_abandon(&held->to);
    }
    list_free(&replies->held);
    list_free(&replies->welcomed);
    list_free(&replies->text);
}
