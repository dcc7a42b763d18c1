#include "client/cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <uv.h>

#include "base/process.h"
#include "base/text.h"
#include "client/cli/identity_file.h"
#include "proto/schema/command.h"

enum { HELLO_TIMEOUT_MS = 1600, REPLY_TIMEOUT_MS = 30000, JOIN_POLLS = 300, QUIET_POLLS = 20 };

volatile sig_atomic_t cli_interrupted;

static void on_interrupt(int number) {
    cli_interrupted = number;
}

void cli_catch_interrupts(void) {
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        if (!signal_is_ignored(caught[i]))
            sigaction(caught[i], &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    signal(SIGPIPE, SIG_IGN);
}

Micros cli_now(void) {
    return (Micros)(uv_hrtime() / 1000);
}

void cli_print_json(const json_t *value) {
    Buffer text = {0};
    json_write(&text, value);
    puts(buffer_text(&text));
    list_free(&text);
}

bool cli_flush(Cli *cli) {
    if (!cli->output_error && (fflush(stdout) != 0 || ferror(stdout)))
        cli->output_error = errno;
    return !cli->output_error;
}

Jostle *cli_connect(const Cli *cli) {
    char text[ADDRESS_TEXT_BYTES];
    Jostle *client = NULL;
    int result = jostle_connect(address_format(&cli->address, "", text), &client);
    if (result < 0) {
        cli_complain(EXIT_REFUSED, "%s; see ulimit -n", jostle_strerror(result));
        return NULL;
    }
    if (jostle_call(client, "{\"op\":\"hello\"}", HELLO_TIMEOUT_MS, NULL) < 0) {
        cli_complain_of_no_daemon(cli);
        jostle_close(client);
        return NULL;
    }
    jostle_use(client, "room", cli->room);
    jostle_use(client, "token", cli->token);
    jostle_use(client, "password", cli->password);
    jostle_simulate_lag(client, cli->lag, cli->jitter);
    return client;
}

json_t *cli_call(const Cli *cli, Jostle *client, json_t *command) {
    Buffer text = {0};
    const char *answer = NULL;
    json_write(&text, command);
    bool is_step = strcmp(json_text_at(command, "op"), "step") == 0;
    int result =
        jostle_call(client, buffer_text(&text), is_step ? INT_MAX : REPLY_TIMEOUT_MS, &answer);
    json_t *reply = answer ? json_loads(answer, 0, NULL) : NULL;
    if (!json_object_get(command, "ref"))
        json_object_del(reply, "ref");
    if (result == JOSTLE_EREFUSED && cli->json) {
        cli_print_json(reply);
    } else if (result == JOSTLE_EREFUSED) {
        cli_complain(EXIT_REFUSED, "%s (%s)", json_text_at(reply, "message"),
                     json_text_at(reply, "error"));
    } else if (result < 0) {
        cli_complain(EXIT_REFUSED, "%s",
                     result == JOSTLE_ENODAEMON ? "the daemon went away before it answered"
                                                : jostle_strerror(result));
    }
    list_free(&text);
    if (result == 0)
        return reply;
    json_decref(reply);
    return NULL;
}

bool cli_complete_join(const Cli *cli, json_t *fields, Error *error) {
    const char *params = argument(&cli->arguments, "params"), *identity = getenv("JOSTLE_IDENTITY");
    const char *const texts[][2] = {{"room", cli->room},
                                    {"scene", argument(&cli->arguments, "scene")},
                                    {"code", argument(&cli->arguments, "code")},
                                    {"identity", identity && *identity ? identity : NULL}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1] && json_object_set_new(fields, texts[i][0], json_string(texts[i][1])) != 0)
            return fail(error, ERROR_BAD_REQUEST, "the %s must be UTF-8 text", texts[i][0]);
    if (params && json_object_set_new(fields, "params", cli_value(params, error)) != 0)
        return false;
    if (argument(&cli->arguments, "private"))
        json_object_set_new(fields, "private", json_true());
    Command parsed;
    json_set_text(fields, "op", "join");
    bool valid = command_parse(fields, &parsed, error);
    command_free(&parsed);
    return valid;
}

static int take_seat(const Cli *cli, Jostle *client, const json_t *fields) {
    Buffer text = {0};
    json_write(&text, fields);
    identity_file_load(cli, client);
    jostle_join(client, NULL, buffer_text(&text));
    list_free(&text);
    for (int waited = 0;
         jostle_status(client)->state == JOSTLE_JOINING && waited < JOIN_POLLS && !cli_interrupted;
         waited++) {
        jostle_poll(client, 100);
        if (waited == QUIET_POLLS && *jostle_status(client)->message)
            cli_complain(0, "waiting to join: %s", jostle_status(client)->message);
    }
    const JostleStatus *status = jostle_status(client);
    if (status->state == JOSTLE_JOINED) {
        identity_file_save(cli, client);
        return EXIT_SUCCESS;
    }
    return cli_complain(EXIT_REFUSED, "cannot join: %s",
                        *status->message ? status->message : "the daemon does not answer");
}

int cli_join(const Cli *cli, json_t *fields, Jostle **client) {
    Error error;
    int status = EXIT_REFUSED;
    *client = NULL;
    if (!cli_complete_join(cli, fields, &error))
        status = cli_complain(EXIT_USAGE, "%s", error.message);
    else if ((*client = cli_connect(cli)))
        status = take_seat(cli, *client, fields);
    json_decref(fields);
    return status;
}

static json_t *number_list(const char *text) {
    json_t *list = json_array();
    for (double number; text_take_number(&text, &number); text += strspn(text, " ")) {
        json_array_append_new(list, json_real(number));
        if (!*text)
            return list;
        if (*text++ != ',')
            break;
    }
    json_decref(list);
    return NULL;
}

json_t *cli_value(const char *text, Error *error) {
    json_error_t parse_error;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &parse_error);
    enum json_error_code code = value ? json_error_unknown : json_error_code(&parse_error);
    if (code == json_error_numeric_overflow || code == json_error_null_character ||
        code == json_error_null_byte_in_key || code == json_error_duplicate_key) {
        error_set(error, ERROR_BAD_REQUEST, "%.64s cannot be sent as it stands: %s", text,
                  parse_error.text);
        return NULL;
    }
    double number = 0;
    if (!value && text_to_number(text, &number))
        value = json_real(number);
    value = value ? value : number_list(text);
    value = value ? value : json_string(text);
    return value ? value : json_string("\xef\xbf\xbd");
}
