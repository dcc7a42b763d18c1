// jostled: the way from a command line to a running service, and back.
#include <inttypes.h>

#include <sys/stat.h>

#include "base/descriptors.h"
#include "base/process.h"
#include "base/text.h"
#include "physics/image.h"
#include "server/daemon/host.h"
#include "server/daemon/joining.h"
#include "server/daemon/loop.h"
#include "server/daemon/pool.h"
#include "server/daemon/redis_link.h"
#include "server/daemon/settings.h"
#include "server/daemon/system_disk.h"
#include "server/daemon/watch.h"
#include "server/daemon/web_port.h"
#include "server/tester/tester.h"

enum { LAST_LINES_MS = 500 };

typedef struct {
    const Settings *settings;
    Service *service;
    NanomsgPort nanomsg;
    WebPort *web;
    RedisLink *redis;
    Watch watch;
} Daemon;

static int complain(const Error *error, int status) {
    fprintf(stderr, "jostled: %s\n", error->message);
    return status;
}

static bool add_scene(Service *service, const char *source, bool only_checks) {
    Error error;
    Scene *scene = scene_load(source, &error);
    bool added =
        scene && (only_checks ? service_check_scene : service_add_scene)(service, scene, &error);
    scene_release(scene);
    char text[ERROR_MESSAGE_BYTES];
    if (!added && (error.line || error.is_placed))
        fprintf(stderr, "%s\n", scene_explain(source, &error, text));
    else if (!added)
        complain(&error, EXIT_USAGE);
    return added;
}

static bool add_scenes(const Daemon *daemon) {
    bool valid = true;
    list_each (source, &daemon->settings->arguments.words) {
        bool added = add_scene(daemon->service, *source, setting(daemon->settings, "check"));
        if (added && setting(daemon->settings, "check"))
            printf("%s: ok\n", *source);
        valid &= added;
    }
    return valid;
}

// An address that means every interface is no use to a client.
static const char *reachable(Address address, const char *prefix, char text[ADDRESS_TEXT_BYTES]) {
    if (strcmp(address.host, "0.0.0.0") == 0 || strcmp(address.host, "::") == 0)
        text_copy(address.host, sizeof address.host, address.host[0] == ':' ? "::1" : "127.0.0.1");
    return address_format(&address, prefix, text);
}

static void check_identity_settings(const Settings *settings) {
    enum { SAFE_SECRET_BYTES = 32 };

    if (settings->identity_secret && strlen(settings->identity_secret) < SAFE_SECRET_BYTES)
        host_log(LOG_WARNING,
                 "JOSTLE_IDENTITY_SECRET is shorter than %d bytes, so it could be guessed from any "
                 "token; make one with: openssl rand -hex 32",
                 SAFE_SECRET_BYTES);
    if (!settings->identity_secret && setting(settings, "no-guests"))
        host_log(LOG_WARNING, "no login service can issue an identity without "
                              "JOSTLE_IDENTITY_SECRET, so --no-guests lets in nobody new");
}

static void announce(void *context) {
    const Daemon *daemon = context;
    const Settings *settings = daemon->settings;
    const char *token = service_token(daemon->service), *public = setting(settings, "public-url");
    char text[ADDRESS_TEXT_BYTES], name[PATH_BYTES];
    check_identity_settings(settings);
    host_log(LOG_INFO, "jostled " JOSTLE_RELEASE " is listening on %s",
             address_format(&settings->listen, "tcp://", text));
    list_each (source, &settings->arguments.words)
        host_log(LOG_INFO, "serving %s%s", text_make_printable(name, sizeof name, *source),
                 setting(settings, "paused") ? ", paused" : "");
    if (setting(settings, "replay"))
        host_log(LOG_INFO, "replaying %s",
                 text_make_printable(name, sizeof name, setting(settings, "replay")));
    reachable(settings->http, "http://", text);
    if (!settings->token && settings->has_http)
        host_log(LOG_INFO, "admin token: %s (as an admin, open %s%s#token=%s )", token, text,
                 settings->www ? "/viewer/" : "/", token);
    else if (!settings->token)
        host_log(LOG_INFO, "admin token: %s", token);
    if (settings->has_http)
        host_log(LOG_INFO, "play in a browser: %s%s",
                 public ? text_make_printable(name, sizeof name, public) : text, public ? "" : "/");
    if (strcmp(reachable(settings->listen, "tcp://", text), DEFAULT_SERVER) == 0)
        host_log(LOG_INFO, "join with: jostle");
    else
        host_log(LOG_INFO, "join with: jostle --server %s", reachable(settings->listen, "", text));
}

static bool open_files(Service *service, const Settings *settings, Error *error) {
    const char *data = setting(settings, "data"), *record = setting(settings, "record"),
               *replay = setting(settings, "replay");
    char database[PATH_BYTES + 16]; // never one that SQLite would take for a URI
    snprintf(database, sizeof database, "%s%s/users.sqlite", data && *data == '/' ? "" : "./",
             data ? data : "");
    return (!data || service_keep(service, data, database, error)) &&
           (!record || service_record(service, record, error)) &&
           (!replay || service_replay(service, replay, error));
}

// Opens all but the nanomsg port. NULL on a failure, which leaves the caller to close what is open.
static Workers *start(Daemon *daemon, uv_loop_t *loop, Error *error) {
    const Settings *settings = daemon->settings;
    Service *service = daemon->service;
    if (settings->has_http) {
        daemon->web =
            web_port_open(loop, service, &settings->http, &settings->origins, settings->www, error);
        if (!daemon->web)
            return NULL;
    }
    if (!open_files(service, settings, error) ||
        (settings->has_cluster && !join_cluster(loop, service, settings, &daemon->redis, error)))
        return NULL;
    return pool_create(loop, settings->threads, error);
}

static int serve(Daemon *daemon) {
    const Settings *settings = daemon->settings;
    uv_loop_t *loop = uv_default_loop();
    Error error;
    umask(S_IRWXG | S_IRWXO); // for the files that SQLite makes
    raise_descriptor_limit();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // a limit on the size of files is one more way for a disk to be full
    if (!nanomsg_port_open(&daemon->nanomsg, &settings->listen, &error))
        return complain(&error, EXIT_REFUSED);
    Workers *workers = start(daemon, loop, &error);
    int status = workers ? EXIT_SUCCESS : complain(&error, EXIT_REFUSED);
    if (workers) {
        service_set_workers(daemon->service, workers);
        if (setting(settings, "watch"))
            watch_start(&daemon->watch, loop, daemon->service);
        loop_run(loop, daemon->service, workers, &daemon->nanomsg, daemon->web, announce, daemon);
        watch_stop(&daemon->watch);
        service_set_workers(daemon->service, NULL);
        pool_destroy(workers);
        status = service_stop(daemon->service) ? EXIT_SUCCESS : EXIT_REFUSED;
    }
    if (daemon->redis)
        redis_link_close(daemon->redis);
    if (daemon->web)
        web_port_close(daemon->web);
    uv_run(loop, UV_RUN_DEFAULT);
    if (daemon->web)
        web_port_free(daemon->web);
    nanomsg_port_close(&daemon->nanomsg);
    uv_loop_close(loop);
    return status;
}

static int verify(Service *service, const char *path) {
    Verdict verdict;
    Error error;
    if (!service_verify(service, path, &verdict, &error))
        return complain(&error, EXIT_REFUSED);
    if (!verdict.differs) {
        printf("ok: every tick from %" PRIu64 " to %" PRIu64 " has the recorded hash\n",
               verdict.first_tick, verdict.tick);
        return EXIT_SUCCESS;
    }
    printf("the hash first differs at tick %" PRIu64 "\n", verdict.tick);
    if (verdict.engine != ENGINE_VERSION)
        printf("It was recorded by engine version %u, and this is version %d. --replay still plays "
               "it.\n",
               verdict.engine, ENGINE_VERSION);
    return EXIT_REFUSED;
}

static int test(const Settings *settings) {
    double ticks = 0;
    Error error;
    if (!argument_number(&settings->arguments, "restart-every", 1, MAX_STEP_TICKS, &ticks, &error))
        return complain(&error, EXIT_USAGE);
    bool have_passed = true;
    list_each (path, &settings->arguments.words)
        have_passed &= tester_run_file(*path, (uint32_t)ticks);
    return have_passed ? EXIT_SUCCESS : EXIT_REFUSED;
}

static int run(const Settings *settings) {
    if (setting(settings, "help")) {
        settings_print_help();
        return EXIT_SUCCESS;
    }
    if (setting(settings, "version"))
        return puts("jostled " JOSTLE_RELEASE) < 0;
    if (setting(settings, "test"))
        return test(settings);
    ServiceConfig config = {.host = system_host(),
                            .memory_limit = settings->memory_limit,
                            .token = settings->token,
                            .password = settings->password,
                            .identity_secret = settings->identity_secret,
                            .refuses_guests = setting(settings, "no-guests"),
                            .paused = setting(settings, "paused"),
                            .shows_errors = setting(settings, "watch"),
                            .restores = setting(settings, "data") || settings->has_cluster,
                            .skips_validation = !JOSTLE_VALIDATES,
                            .disk = &system_disk};
    Daemon daemon = {.settings = settings, .service = service_create(&config)};
    int status = setting(settings, "verify")  ? verify(daemon.service, setting(settings, "verify"))
                 : !add_scenes(&daemon)       ? EXIT_USAGE
                 : setting(settings, "check") ? EXIT_SUCCESS
                                              : serve(&daemon);
    service_destroy(daemon.service);
    log_output_flush(LAST_LINES_MS);
    return status;
}

int main(int argc, char **argv) {
    Settings settings;
    Error error;
    fill_standard_streams();
    int status = settings_read(&settings, argc - 1, argv + 1, &error)
                     ? run(&settings)
                     : complain(&error, EXIT_USAGE);
    settings_free(&settings);
    if (fflush(stdout) != 0) {
        perror("jostled: cannot write the output");
        return EXIT_REFUSED;
    }
    return status;
}
