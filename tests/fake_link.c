#include "tests/fake_link.h"

#include <hiredis.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include <sys/prctl.h>
#include <sys/wait.h>

#define PATIENCE (2 * SECOND)

static pid_t server;
static char folder[] = "/tmp/jostle-redis-XXXXXX";
static redisContext *redis;
static char script[48];

static void stop_redis(void) {
    redisFree(redis);
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    rmdir(folder);
}

static void become_redis(const char *socket) {
    char *path;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (asprintf(&path, "%s:" JOSTLE_TOOLS, getenv("PATH")) > 0 && setenv("PATH", path, 1) == 0)
        execlp("redis-server", "redis-server", "--port", "0", "--unixsocket", socket, "--save", "",
               "--dir", folder, "--logfile", "/dev/null", NULL);
    perror("redis-server");
    _exit(1);
}

static void load_script(void) {
    static const char asking[] = "call(\"TIME\")";
    const char *text = cluster_script(), *place = strstr(text, asking);
    Buffer changed = {0};
    buffer_printf(&changed, "%.*s{KEYS[2], KEYS[3]}%s", (int)(place - text), text,
                  place + strlen(asking));
    redisReply *reply = redisCommand(redis, "SCRIPT LOAD %s", buffer_text(&changed));
    assert(reply && reply->type == REDIS_REPLY_STRING);
    snprintf(script, sizeof script, "%s", reply->str);
    freeReplyObject(reply);
    list_free(&changed);
}

static void start_redis(void) {
    char socket[64];
    snprintf(socket, sizeof socket, "%s/socket", mkdtemp(folder));
    if ((server = fork()) == 0)
        become_redis(socket);
    while ((redis = redisConnectUnix(socket))->err) {
        redisFree(redis);
        if (waitpid(server, NULL, WNOHANG))
            abort();
        usleep(5000);
    }
    atexit(stop_redis);
    load_script();
}

long long test_redis_do(const char *command) {
    redisReply *reply = redisCommand(redis, command);
    assert(reply && reply->type != REDIS_REPLY_ERROR);
    long long number = reply->integer;
    freeReplyObject(reply);
    return number;
}

void test_redis_reset(void) {
    if (!redis)
        start_redis();
    test_redis_do("FLUSHALL");
}

// Returns whether it was answered. An error in the script itself is a fault of ours.
static bool run(const FakeLink *link, Buffer *arguments, Buffer *out) {
    char seconds[24], micros[24];
    snprintf(seconds, sizeof seconds, "%lld", (long long)(*link->now / SECOND));
    snprintf(micros, sizeof micros, "%lld", (long long)(*link->now % SECOND));
    const char *const first[] = {"EVALSHA", script, "3", link->prefix, seconds, micros};
    LIST(const char *) words = {0};
    LIST(size_t) lengths = {0};
    for (size_t i = 0; i < COUNT_OF(first); i++) {
        list_push(&words, first[i]);
        list_push(&lengths, strlen(first[i]));
    }
    for (Reader in = reader_of(arguments->items, arguments->count); reader_left(&in);) {
        Reader word = read_sized(&in);
        list_push(&words, (const char *)word.at);
        list_push(&lengths, reader_left(&word));
    }
    redisReply *reply = redisCommandArgv(redis, (int)words.count, words.items, lengths.items);
    bool is_answered = reply->type == REDIS_REPLY_ARRAY;
    if (!is_answered && strstr(reply->str, "user_script")) {
        fprintf(stderr, "%s\n", reply->str);
        abort();
    }
    for (size_t i = 0; out && i < reply->elements; i++)
        buffer_add_sized(out, reply->element[i]->str, reply->element[i]->len);
    freeReplyObject(reply);
    list_free(&words);
    list_free(&lengths);
    list_free(arguments);
    return is_answered;
}

static Micros a_while(FakeLink *link, Micros longest) {
    return (Micros)random_between(&link->random, 0, (double)longest);
}

void fake_link_work(FakeLink *link) {
    Micros now = *link->now;
    if (now < link->cut_until)
        return;
    for (uint32_t i = link->late.count; i-- > 0;) {
        if (now >= link->late.items[i].arrives) {
            run(link, &link->late.items[i].arguments, NULL);
            list_remove(&link->late, i);
        }
    }
    if (link->arguments.count && now >= link->arrives)
        link->is_answered = run(link, &link->arguments, &link->reply);
}

// Half of the calls that are given up on arrive after all, among later ones.
static void give_up(FakeLink *link) {
    if (link->arguments.count && random_next(&link->random) % 2)
        list_push(&link->late,
                  (LateCall){link->arguments, link->cut_until + a_while(link, SECOND)});
    else
        list_free(&link->arguments);
    link->arguments = (Buffer){0};
    list_free(&link->reply);
}

static void call(RedisLink *base, const Buffer *arguments) {
    FakeLink *link = (FakeLink *)base;
    give_up(link);
    buffer_add(&link->arguments, arguments->items, arguments->count);
    link->called = *link->now;
    link->arrives = link->called + a_while(link, link->longest);
    link->returns = link->arrives + a_while(link, link->longest);
}

static CallState take(RedisLink *base, Buffer *reply, Error *error) {
    FakeLink *link = (FakeLink *)base;
    Micros now = *link->now;
    fake_link_work(link);
    bool has_returned = now >= link->cut_until && now >= link->returns;
    if (!has_returned && now - link->called < PATIENCE)
        return CALL_PENDING;
    bool is_answered = has_returned && link->is_answered;
    if (is_answered)
        buffer_add(reply, link->reply.items, link->reply.count);
    else
        error_set(error, ERROR_BUSY, "the link is cut");
    give_up(link);
    return is_answered ? CALL_ANSWERED : CALL_FAILED;
}

FakeLink fake_link(const Micros *now, uint64_t seed) {
    return (FakeLink){{call, take}, now, {seed}, .prefix = "jostle", .longest = MILLISECOND};
}

void fake_link_free(FakeLink *link) {
    list_each (late, &link->late)
        list_free(&late->arguments);
    list_free(&link->late);
    list_free(&link->arguments);
    list_free(&link->reply);
}
