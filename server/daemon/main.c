// jostled: the command line, and the way from it to a running service.
#include "proto/command.h"
#include "proto/options.h"
#include "proto/text.h"
#include "server/daemon/loop.h"

static const Option options[] = {
    {"listen", "ADDRESS", "where to listen (default " DEFAULT_SERVER ")"},
    {"paused", NULL, "open every room paused"},
    {"check", NULL, "only validate the scenes"},
    {"admin-token", "TOKEN", "what admin commands must carry (default: made at the start)"},
    {"password", "PASSWORD", "what clients without the token must give"},
    {"version", NULL, "print the release"},
    {"help", NULL, "print this"},
    {0},
};

static void print_help(void) {
    Buffer names = {0};
    scene_list_built_in(&names);
    printf("Usage: jostled [SCENE...] [OPTIONS]\n\n"
           "Runs a room for each SCENE: a YAML or JSON file, or a built-in scene (default "
           "playground).\n"
           "Built in: %s\n\n",
           buffer_text(&names));
    options_print(stdout, options);
    puts("\nExample:\n  jostled boulder my-scene.yaml --listen 127.0.0.1:7800");
    list_free(&names);
}

static int complain(const Fault *fault, int status) {
    fprintf(stderr, "jostled: %s\n", fault->message);
    return status;
}

static bool add_scene(Service *service, const char *source) {
    Fault fault;
    Scene *scene = scene_load(source, &fault);
    bool added = scene && service_add_scene(service, scene, &fault);
    scene_release(scene);
    char path[PATH_BYTES];
    if (!added && fault.line)
        fprintf(stderr, "%s:%u: %s\n", text_make_printable(path, sizeof path, source), fault.line,
                fault.message);
    else if (!added)
        complain(&fault, EXIT_USAGE);
    return added;
}

static bool check_secret(const Arguments *arguments, const char *name, Fault *fault) {
    const char *secret = argument(arguments, name);
    return !secret || (*secret && strlen(secret) <= MAX_SECRET_BYTES) ||
           fail(fault, FAULT_BAD_REQUEST, "--%s must be from 1 to %d bytes long", name,
                MAX_SECRET_BYTES);
}

static void announce(const Service *service, const Arguments *arguments, const Address *address) {
    char text[ADDRESS_TEXT_BYTES], name[PATH_BYTES];
    log_line(LOG_INFO, "jostled " JOSTLE_RELEASE " is listening on %s",
             address_format(address, "tcp://", text));
    list_each (source, &arguments->words)
        log_line(LOG_INFO, "serving %s%s", text_make_printable(name, sizeof name, *source),
                 argument(arguments, "paused") ? ", paused" : "");
    if (!argument(arguments, "admin-token"))
        log_line(LOG_INFO, "admin token: %s%s", service_token(service),
                 host_is_loopback(address->host) ? " (not needed on this loopback port)" : "");
    if (strcmp(text, DEFAULT_SERVER) == 0)
        log_line(LOG_INFO, "join with: jostle");
    else
        log_line(LOG_INFO, "join with: jostle --server %s", address_format(address, "", text));
}

static int serve(Service *service, const Arguments *arguments, const Address *address) {
    bool valid = true;
    list_each (source, &arguments->words) {
        bool added = add_scene(service, *source);
        if (added && argument(arguments, "check"))
            printf("%s: ok\n", *source);
        valid &= added;
    }
    if (!valid || argument(arguments, "check")) {
        service_destroy(service);
        return valid ? EXIT_SUCCESS : EXIT_USAGE;
    }
    NanomsgPort port;
    Fault fault;
    bool opened = nanomsg_port_open(&port, address, &fault);
    if (opened) {
        announce(service, arguments, address);
        loop_run(service, &port);
    }
    service_destroy(service);
    if (!opened)
        return complain(&fault, EXIT_REFUSED);
    nanomsg_port_close(&port);
    return EXIT_SUCCESS;
}

static int run(Arguments *arguments, int count, char **values) {
    Fault fault;
    if (!arguments_parse(arguments, count, values, (const Option *const[]){options, NULL}, &fault))
        return complain(&fault, EXIT_USAGE);
    if (argument(arguments, "help")) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (argument(arguments, "version")) {
        puts("jostled " JOSTLE_RELEASE);
        return EXIT_SUCCESS;
    }
    const char *listen = argument(arguments, "listen");
    Address address;
    if (!address_parse(listen ? listen : DEFAULT_SERVER, false, &address, &fault) ||
        !check_secret(arguments, "admin-token", &fault) ||
        !check_secret(arguments, "password", &fault))
        return complain(&fault, EXIT_USAGE);
    if (!arguments->words.count)
        list_push(&arguments->words, "playground");
    ServiceConfig config = {system_host(), argument(arguments, "admin-token"),
                            argument(arguments, "password"), argument(arguments, "paused")};
    return serve(service_create(&config), arguments, &address);
}

int main(int argc, char **argv) {
    Arguments arguments = {0};
    int status = run(&arguments, argc - 1, argv + 1);
    arguments_free(&arguments);
    return status;
}
