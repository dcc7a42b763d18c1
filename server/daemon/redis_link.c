#include "server/daemon/redis_link.h"

#include <errno.h>
#include <hiredis.h>

#include "base/text.h"
#include "server/daemon/host.h"

// Without a byte of progress. It is shorter than a lease, so that a new connection can still save
// that.
static const struct timeval patience = {.tv_sec = 2};

typedef struct {
    RedisLink link; // first, so that its functions can find the rest
    const RedisUrl *url;
    const char *prefix;
    uv_thread_t thread;
    uv_sem_t called;
    uv_async_t ended; // it only wakes the loop
    atomic_bool is_closing;
    _Atomic CallState state;

    // The thread's, while a call is pending
    Buffer arguments, reply;
    Error error;
    Buffer warnings; // lines

    redisContext *redis; // NULL while it is not connected
    char script[48];     // its hash
    bool has_checked_settings;
} Link;

// On its thread

// Takes what hiredis returned. Returns NULL, with the error set, for a failure of either kind.
static redisReply *check(Link *link, redisReply *reply) {
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    bool is_silent = !reply && link->redis->err == REDIS_ERR_IO && errno == EAGAIN;
    // The place in the script is of no use to whoever reads this.
    char printable[160], *place = reply ? strstr(reply->str, ". script: ") : NULL;
    if (place)
        *place = '\0';
    error_set(&link->error, ERROR_BUSY, "%s",
              is_silent ? "it has been silent for 2 s"
              : reply   ? text_make_printable(printable, sizeof printable, reply->str)
                        : link->redis->errstr);
    freeReplyObject(reply);
    return NULL;
}

static bool succeeds(Link *link, redisReply *reply) {
    bool has_succeeded = check(link, reply);
    if (has_succeeded)
        freeReplyObject(reply);
    return has_succeeded;
}

// Redis's own words might repeat the password.
static bool log_in(Link *link) {
    const RedisUrl *url = link->url;
    if (!*url->password)
        return true;
    redisReply *reply = *url->user
                            ? redisCommand(link->redis, "AUTH %s %s", url->user, url->password)
                            : redisCommand(link->redis, "AUTH %s", url->password);
    bool is_answered = reply;
    return succeeds(link, reply) ||
           (is_answered && fail(&link->error, ERROR_BUSY, "it does not accept the password"));
}

static void check_settings(Link *link) {
    static const struct {
        const char *name, *value, *risk;
    } wanted[] = {
        {"appendonly", "yes", "a restart of Redis can lose answered changes"},
        {"appendfsync", "always", "a loss of its power can lose answered changes"},
        {"maxmemory-policy", "noeviction", "it may throw rooms away"},
    };

    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        redisReply *reply = redisCommand(link->redis, "CONFIG GET %s", wanted[i].name);
        bool is_shown = reply && reply->elements == 2 && reply->element[1]->str;
        if (!is_shown || strcmp(reply->element[1]->str, wanted[i].value) != 0)
            buffer_printf(&link->warnings, "Redis's %s %s %s, so %s\n", wanted[i].name,
                          is_shown ? "is not" : "cannot be read. It may not be", wanted[i].value,
                          wanted[i].risk);
        freeReplyObject(reply);
    }
    link->has_checked_settings = true;
}

static bool load_script(Link *link) {
    redisReply *reply = check(link, redisCommand(link->redis, "SCRIPT LOAD %s", cluster_script()));
    if (!reply)
        return false;
    text_copy(link->script, sizeof link->script, reply->str ? reply->str : "");
    freeReplyObject(reply);
    return true;
}

static bool connect_to_redis(Link *link) {
    const RedisUrl *url = link->url;
    link->redis = redisConnectWithTimeout(url->address.host, url->address.port, patience);
    if (!link->redis || link->redis->err || redisSetTimeout(link->redis, patience) != REDIS_OK)
        return fail(&link->error, ERROR_BUSY, "%s",
                    link->redis ? link->redis->errstr : strerror(ENOMEM));
    if (!log_in(link) ||
        (*url->database &&
         !succeeds(link, redisCommand(link->redis, "SELECT %s", url->database))) ||
        !load_script(link))
        return false;
    if (!link->has_checked_settings)
        check_settings(link);
    return true;
}

static bool run_script(Link *link) {
    LIST(const char *) words = {0};
    LIST(size_t) lengths = {0};
    const char *const first[] = {"EVALSHA", link->script, "1", link->prefix};
    for (size_t i = 0; i < COUNT_OF(first); i++) {
        list_push(&words, first[i]);
        list_push(&lengths, strlen(first[i]));
    }
    for (Reader in = reader_of(link->arguments.items, link->arguments.count); reader_left(&in);) {
        Reader word = read_sized(&in);
        list_push(&words, (const char *)word.at);
        list_push(&lengths, reader_left(&word));
    }
    redisReply *reply =
        check(link, redisCommandArgv(link->redis, (int)words.count, words.items, lengths.items));
    list_free(&words);
    list_free(&lengths);
    if (!reply)
        return false;
    for (size_t i = 0; i < reply->elements; i++)
        buffer_add_sized(&link->reply, reply->element[i]->str, reply->element[i]->len);
    freeReplyObject(reply);
    return true;
}

// After any failure it connects anew, since the reply might still come, or the script be gone.
static void serve(void *context) {
    Link *link = context;
    for (uv_sem_wait(&link->called); !atomic_load(&link->is_closing); uv_sem_wait(&link->called)) {
        bool is_answered = (link->redis || connect_to_redis(link)) && run_script(link);
        if (!is_answered) {
            redisFree(link->redis);
            link->redis = NULL;
        }
        list_free(&link->arguments);
        atomic_store(&link->state, is_answered ? CALL_ANSWERED : CALL_FAILED);
        uv_async_send(&link->ended);
    }
    redisFree(link->redis);
}

// On the loop's

static void call(RedisLink *base, const Buffer *arguments) {
    Link *link = (Link *)base;
    buffer_add(&link->arguments, arguments->items, arguments->count);
    atomic_store(&link->state, CALL_PENDING);
    uv_sem_post(&link->called);
}

static CallState take(RedisLink *base, Buffer *reply, Error *error) {
    Link *link = (Link *)base;
    CallState state = atomic_load(&link->state);
    if (state == CALL_PENDING)
        return state;
    for (char *line = buffer_text(&link->warnings), *end; (end = strchr(line, '\n'));
         line = end + 1)
        host_log(LOG_WARNING, "%.*s", (int)(end - line), line);
    link->warnings.count = 0;
    buffer_add(reply, link->reply.items, link->reply.count);
    list_free(&link->reply);
    *error = link->error;
    return state;
}

RedisLink *redis_link_open(uv_loop_t *loop, const RedisUrl *url, const char *prefix, Error *error) {
    Link *link = memory_zeroed(1, sizeof *link);
    *link = (Link){{call, take}, url, prefix, .ended.data = link};
    uv_sem_init(&link->called, 0);
    int status = uv_thread_create(&link->thread, serve, link);
    if (status != 0) {
        error_set(error, ERROR_BUSY, "cannot start a thread: %s", uv_strerror(status));
        free(link);
        return NULL;
    }
    uv_async_init(loop, &link->ended, NULL);
    return &link->link;
}

static void on_closed(uv_handle_t *handle) {
    Link *link = handle->data;
    list_free(&link->arguments);
    list_free(&link->reply);
    list_free(&link->warnings);
    free(link);
}

void redis_link_close(RedisLink *base) {
    Link *link = (Link *)base;
    atomic_store(&link->is_closing, true);
    uv_sem_post(&link->called);
    uv_thread_join(&link->thread);
    uv_sem_destroy(&link->called);
    uv_close((uv_handle_t *)&link->ended, on_closed);
}
