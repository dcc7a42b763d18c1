#include "server/daemon/settings.h"

#include <inttypes.h>
#include <sched.h>
#include <uv.h>

#include "proto/schema/command.h"
#include "server/daemon/www.h"
#include "server/scene/scene.h"

enum { MAX_THREADS = 256, MEGABYTE = 1000000, MAX_MEGABYTES = 100000000 };

static const Option options[] = {
    {"listen", "ADDRESS", "the nanomsg port (default " DEFAULT_SERVER ")"},
    {"http", "HOST:PORT|off", "the web port (default: one port up)"},
    {"paused", NULL, "open every room paused"},
    {"check", NULL, "only validate the scenes and their rules"},
    {"test", NULL, "only run the Lua tests that are given in place of scenes, as jostle test does"},
    {"restart-every", "TICKS", NULL},
    {"watch", NULL, "reload a scene or its rules when the file is saved"},
    {"admin-token", "TOKEN", "what admin commands must carry (default: made at the start)"},
    {"password", "PASSWORD", "what clients without the token must give"},
    {"no-guests", NULL, "let in only those who bring an identity"},
    {"www", "DIR", "serve that folder at /, and the viewer at /viewer/"},
    {"allow-origin", "URL", "let pages from there connect too; may be repeated"},
    {"public-url", "URL", "where a reverse proxy serves the web port"},
    {"data", "DIR", "keep every room, profile and board there, to survive a crash"},
    {"cluster", "URL", "join the daemons that share the Redis at redis://HOST:PORT"},
    {"cluster-prefix", "NAME", "what its keys there start with (default jostle)"},
    {"advertise", "HOST:PORT", "where clients of a cluster reach this one (default: --listen)"},
    {"threads", "N", "run the rooms on that many threads (default: the cores)"},
    {"memory", "MB", "what the rooms may hold in all (default: half of the machine's)"},
    {"record", "FILE", "record the first room"},
    {"replay", "FILE", "serve a recording as a room"},
    {"verify", "FILE", "simulate a recording again, and compare every tick"},
    {"version", NULL, "print the release"},
    {"help", NULL, "print this"},
    {0},
};

void settings_print_help(void) {
    Buffer names = {0};
    scene_list_built_in(&names);
    printf("Usage: jostled [SCENE...] [OPTIONS]\n\n"
           "Runs a room for each SCENE: a YAML or JSON file, or a built-in scene (default "
           "playground).\n"
           "Built in: %s\n\n",
           buffer_text(&names));
    options_print(stdout, options);
    puts("\nJOSTLE_ADMIN_TOKEN, JOSTLE_PASSWORD and JOSTLE_CLUSTER stand in for those options.\n"
         "JOSTLE_IDENTITY_SECRET is the key that signs identities.");
    puts("\nExample:\n  jostled boulder my-scene.yaml --listen 127.0.0.1:7800");
    list_free(&names);
}

// A variable, unlike an option, does not show in the list of processes.
static bool read_secret(const Settings *settings, const char *name, const char *variable,
                        const char **to, Error *error) {
    const char *inherited = getenv(variable),
               *secret = *to = setting(settings, name) || !inherited || !*inherited
                                   ? setting(settings, name)
                                   : inherited;
    if (!secret || (*secret && strlen(secret) <= MAX_SECRET_BYTES))
        return true;
    return fail(error, ERROR_BAD_REQUEST, "%s%s must be from 1 to %d bytes long",
                setting(settings, name) ? "--" : "", setting(settings, name) ? name : variable,
                MAX_SECRET_BYTES);
}

static bool read_http(Settings *settings, Error *error) {
    static const char scheme[] = "http://";
    const char *given = setting(settings, "http");
    settings->has_http = !given || strcmp(given, "off") != 0;
    settings->http = settings->listen;
    if (!given && settings->listen.port == UINT16_MAX)
        return fail(error, ERROR_BAD_REQUEST,
                    "there is no port above 65535 for the web; give --http");
    if (!given) {
        settings->http.port++;
        return true;
    }
    given += strncmp(given, scheme, strlen(scheme)) == 0 ? strlen(scheme) : 0;
    return !settings->has_http || address_parse(given, false, &settings->http, error);
}

static bool read_origins(Settings *settings, Error *error) {
    Origins *origins = &settings->origins;
    origins->is_loopback = host_is_loopback(settings->http.host);
    list_each (given, &settings->arguments.settings) {
        Origin origin;
        bool is_public = strcmp(given->name, "public-url") == 0;
        if (!is_public && strcmp(given->name, "allow-origin") != 0)
            continue;
        if (!origin_parse(given->value, given->name, is_public ? &origins->public : &origin, error))
            return false;
        if (!is_public)
            list_push(&origins->allowed, origin);
    }
    return true;
}

// Leaves `number` alone if it is not given.
static bool read_count(const Settings *settings, const char *name, uint64_t most, uint64_t *number,
                       Error *error) {
    const char *given = setting(settings, name);
    if (!given)
        return true;
    char *end;
    *number = strtoull(given, &end, 10);
    if (*given >= '1' && *given <= '9' && !*end && *number <= most)
        return true;
    return fail(error, ERROR_BAD_REQUEST, "--%s must be a whole number from 1 to %" PRIu64, name,
                most);
}

// A container or a systemd unit may have less than the machine. The other half of the memory is for
// the connections, checkpoints, and what the estimates miss.
static bool read_resources(Settings *settings, Error *error) {
    cpu_set_t cores;
    uint64_t threads =
                 sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1,
             machine = uv_get_total_memory(), allowed = uv_get_constrained_memory(),
             megabytes = (allowed && allowed < machine ? allowed : machine) / 2 / MEGABYTE;
    threads = threads < MAX_THREADS ? threads : MAX_THREADS;
    if (!read_count(settings, "threads", MAX_THREADS, &threads, error) ||
        !read_count(settings, "memory", MAX_MEGABYTES, &megabytes, error))
        return false;
    settings->threads = (uint32_t)threads;
    settings->memory_limit =
        megabytes < SIZE_MAX / MEGABYTE ? (size_t)megabytes * MEGABYTE : SIZE_MAX;
    return true;
}

static bool read_www(Settings *settings, Error *error) {
    if (!setting(settings, "www"))
        return true;
    if (!settings->has_http)
        return fail(error, ERROR_BAD_REQUEST, "--www cannot be used with --http off");
    settings->www = www_root(setting(settings, "www"), setting(settings, "data"), error);
    return settings->www;
}

static bool read_prefix(Settings *settings, Error *error) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    const char *given = setting(settings, "cluster-prefix"), *prefix = given ? given : "jostle";
    settings->prefix = prefix;
    return (*prefix && !prefix[strspn(prefix, allowed)] && strlen(prefix) <= MAX_NAME_BYTES) ||
           fail(error, ERROR_BAD_REQUEST,
                "--cluster-prefix must be up to %d letters, digits or any of -_.", MAX_NAME_BYTES);
}

static bool read_advertised(Settings *settings, Error *error) {
    const char *given = setting(settings, "advertise"), *host = settings->advertised.host;
    settings->advertised = settings->listen;
    if (given && !address_parse(given, false, &settings->advertised, error))
        return false;
    return (strcmp(host, "0.0.0.0") != 0 && strcmp(host, "::") != 0) ||
           fail(error, ERROR_BAD_REQUEST,
                "no client can be sent to %s: give --advertise HOST:PORT, with this machine's name",
                host);
}

static bool read_cluster(Settings *settings, Error *error) {
    static const char *const without[] = {"data", "record", "replay"};
    static const char *const with[] = {"advertise", "cluster-prefix"};
    const char *given = setting(settings, "cluster"),
               *url = given ? given : getenv("JOSTLE_CLUSTER");
    settings->has_cluster = given || (url && *url);
    for (size_t i = 0; i < COUNT_OF(with); i++)
        if (!settings->has_cluster && setting(settings, with[i]))
            return fail(error, ERROR_BAD_REQUEST, "--%s needs --cluster", with[i]);
    if (!settings->has_cluster)
        return true;
    for (size_t i = 0; i < COUNT_OF(without); i++)
        if (setting(settings, without[i]))
            return fail(error, ERROR_BAD_REQUEST, "--%s cannot be used with %s", without[i],
                        given ? "--cluster" : "JOSTLE_CLUSTER");
    if (!redis_url_parse(url, &settings->redis, error))
        return false;
    if (given)
        redis_url_conceal((char *)given);
    return read_prefix(settings, error) && read_advertised(settings, error);
}

// A recording stands in for the scenes, and nothing about it can be kept or changed.
static bool check_recording(const Settings *settings, const char *name, Error *error) {
    static const char *const others[] = {"replay", "verify", "record", "data", "watch", "check"};
    if (!setting(settings, name))
        return true;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, others[i]) != 0 && setting(settings, others[i]))
            return fail(error, ERROR_BAD_REQUEST, "--%s cannot be used with --%s", name, others[i]);
    if (!settings->arguments.words.count)
        return true;
    return fail(error, ERROR_BAD_REQUEST, "--%s takes no scene: the recording holds its own", name);
}

bool settings_read(Settings *settings, int count, char **values, Error *error) {
    *settings = (Settings){0};
    if (!arguments_parse(&settings->arguments, count, values,
                         (const Option *const[]){options, NULL}, error))
        return false;
    const char *listen = setting(settings, "listen");
    if (!address_parse(listen ? listen : DEFAULT_SERVER, false, &settings->listen, error) ||
        !read_http(settings, error) || !read_origins(settings, error) ||
        !read_cluster(settings, error) || !read_www(settings, error) ||
        !read_resources(settings, error) ||
        !read_secret(settings, "admin-token", "JOSTLE_ADMIN_TOKEN", &settings->token, error) ||
        !read_secret(settings, "password", "JOSTLE_PASSWORD", &settings->password, error) ||
        !read_secret(settings, "", "JOSTLE_IDENTITY_SECRET", &settings->identity_secret, error) ||
        !check_recording(settings, "replay", error) || !check_recording(settings, "verify", error))
        return false;
    if (!settings->arguments.words.count && !setting(settings, "replay"))
        list_push(&settings->arguments.words, "playground");
    return true;
}

void settings_free(Settings *settings) {
    arguments_free(&settings->arguments);
    list_free(&settings->origins.allowed);
    free(settings->www);
}
