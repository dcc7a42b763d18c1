#include "client/cli/ops.h"

#include <ctype.h>

#include "base/text.h"
#include "client/cli/csv.h"

static bool is_one_of(const char *key, const char *keys) {
    char padded[sizeof(Name) + 2];
    snprintf(padded, sizeof padded, " %s ", key);
    return strstr(keys, padded);
}

static bool is_option_of(Op op, const char *key) {
    const char *cursor = op_table[op].fields;
    bool optional;
    for (const Field *field; (field = op_next_field(op, &cursor, &optional));)
        if (strcmp(field->key, key) == 0)
            return field->help;
    return false;
}

void op_options(Op op, Option options[MAX_OP_OPTIONS]) {
    const char *cursor = op_table[op].fields;
    bool optional;
    for (const Field *field; (field = op_next_field(op, &cursor, &optional));)
        if (strcmp(field->key, "room") != 0)
            *options++ =
                (Option){field->key, field->type == &type_bool ? NULL : "VALUE", field->help};
    bool holds = op == OP_PUSH || op == OP_PULL || op == OP_BLOW;
    *options++ = (Option){"as", "NAME",
                          holds ? "a name, under which a later call replaces this force" : NULL};
    if (op == OP_GET || op == OP_STEP)
        *options++ = (Option){"csv", NULL, "print the movers as CSV"};
    *options++ = (Option){"ref", "REF", NULL};
    *options = (Option){0};
}

void op_print_usage(Op op) {
    const char *cursor = op_table[op].fields;
    bool optional;
    printf("Usage: jostle %s", op_table[op].name);
    for (const Field *field; (field = op_next_field(op, &cursor, &optional));) {
        if (field->help)
            continue;
        fputs(optional ? " [" : " ", stdout);
        for (const char *letter = field->key; *letter; letter++)
            putchar(toupper(*letter));
        fputs(optional ? "]" : "", stdout);
    }
    printf("%s [OPTIONS]\n", op_table[op].flags & OP_OPEN_KEYS ? " KEY=VALUE..." : "");
}

static bool set_typed(json_t *command, const char *key, const char *text, Error *error) {
    double seconds = 0;
    bool is_text =
        is_one_of(
            key,
            " room scene key label kind name layer color as user board team sprite identity ") &&
        strcmp(text, "null") != 0;
    json_t *value = is_one_of(key, " for delay every ") && text_to_seconds(text, &seconds)
                        ? json_real(seconds)
                    : is_text ? json_string(text)
                              : cli_value(text, error);
    return json_object_set_new(command, key, value) == 0;
}

// Leaves the words that are not KEY=VALUE.
static bool take_keys(Cli *cli, Op op, json_t *command, Error *error) {
    uint32_t count = 0;
    list_each (word, &cli->arguments.words) {
        size_t length = strspn(*word, "abcdefghijklmnopqrstuvwxyz_");
        Name key;
        text_copy(key, (*word)[length] == '=' && length <= MAX_NAME_BYTES ? length + 1 : 1, *word);
        bool is_key = *key && strcmp(key, "op") != 0 &&
                      (op_table[op].flags & OP_OPEN_KEYS || is_option_of(op, key));
        if (!is_key)
            cli->arguments.words.items[count++] = *word;
        else if (!set_typed(command, key, *word + length + 1, error))
            return false;
    }
    cli->arguments.words.count = count;
    return true;
}

static bool is_open(const Field *field, json_t *command) {
    return !field->help && !json_object_get(command, field->key);
}

static bool take_words(Cli *cli, Op op, json_t *command, Error *error) {
    if (!take_keys(cli, op, command, error))
        return false;
    uint32_t count = cli->arguments.words.count, needed = 0, next = 0;
    const char *cursor = op_table[op].fields;
    bool optional;
    for (const Field *field; (field = op_next_field(op, &cursor, &optional));)
        needed += !optional && is_open(field, command);
    cursor = op_table[op].fields;
    for (const Field *field; next < count && (field = op_next_field(op, &cursor, &optional));) {
        if (!is_open(field, command) || (optional && count - next <= needed))
            continue;
        needed -= !optional;
        if (!set_typed(command, field->key, cli->arguments.words.items[next++], error))
            return false;
    }
    if (next == count)
        return true;
    return fail(error, ERROR_BAD_REQUEST, "%s does not take \"%.64s\"", op_table[op].name,
                cli->arguments.words.items[next]);
}

// Checked here too, so that a mistake in usage needs no daemon and has its own exit status.
static bool build(Cli *cli, Op op, json_t *command, Error *error) {
    Option options[MAX_OP_OPTIONS];
    op_options(op, options);
    for (const Option *option = options; option->name; option++) {
        const char *given = argument(&cli->arguments, option->name);
        if (given && strcmp(option->name, "csv") != 0 &&
            !set_typed(command, option->name, option->value ? given : "true", error))
            return false;
    }
    if (cli->room)
        json_set_text(command, "room", cli->room);
    Command parsed = {0};
    bool valid = take_words(cli, op, command, error) && command_parse(command, &parsed, error);
    command_free(&parsed);
    if (valid && (op == OP_PUSH || op == OP_PULL) && !json_object_get(command, "mover"))
        return fail(error, ERROR_BAD_REQUEST, "%s needs a mover and a vector", op_table[op].name);
    return valid;
}

// Without --json, every page is fetched and printed. With it, the reply is printed as it is, with
// its `next`.
static json_t *call_for_all_pages(const Cli *cli, Jostle *client, json_t *command) {
    bool follows = !cli->json && !json_object_get(command, "after");
    json_t *reply = cli_call(cli, client, command), *list;
    while (follows && json_object_get(reply, "next")) {
        json_object_set(command, "after", json_object_get(reply, "next"));
        json_t *page = cli_call(cli, client, command), *earlier = reply;
        const char *key;
        json_object_foreach (earlier, key, list)
            if (json_is_object(json_array_get(list, 0)) || strcmp(key, "movers") == 0)
                json_object_set(page, key,
                                json_array_extend(list, json_object_get(page, key)) == 0 ? list
                                                                                         : NULL);
        json_decref(earlier);
        reply = page;
    }
    return reply;
}

// `jostle state` with no value reads: the whole of it, or one key.
static int read_state(const Cli *cli) {
    const char *key = cli->arguments.words.count ? cli->arguments.words.items[0] : NULL;
    json_t *command = json_pack("{ss sI}", "op", "get", "after", (json_int_t)UINT32_MAX - 1);
    Jostle *client = cli_connect(cli);
    json_t *reply = client ? cli_call(cli, client, command) : NULL,
           *state = json_object_get(reply, "state"),
           *value = key ? json_object_get(state, key) : state;
    if (value && (cli->json || key))
        cli_print_json(value);
    else if (value)
        print_state(value);
    else if (reply)
        cli_complain(EXIT_REFUSED, "the state has no key \"%s\"", key);
    json_decref(reply);
    json_decref(command);
    jostle_close(client);
    return value ? EXIT_SUCCESS : EXIT_REFUSED;
}

static bool only_reads_state(const Cli *cli, Op op) {
    return op == OP_STATE && cli->arguments.words.count < 2 &&
           !argument(&cli->arguments, "value") && !argument(&cli->arguments, "to");
}

int op_run(Cli *cli, Op op) {
    bool is_csv = argument(&cli->arguments, "csv");
    if (is_csv && cli->json)
        return cli_complain(EXIT_USAGE, "choose one of --json and --csv");
    if (only_reads_state(cli, op))
        return read_state(cli);
    json_t *command = json_pack("{ss}", "op", op_table[op].name);
    Error error;
    if (!build(cli, op, command, &error)) {
        json_decref(command);
        cli_complain(EXIT_USAGE, "%s", error.message);
        fprintf(stderr, "Example: jostle %s %s\n", op_table[op].name, op_table[op].example);
        return EXIT_USAGE;
    }
    Jostle *client = cli_connect(cli);
    json_t *reply = client ? call_for_all_pages(cli, client, command) : NULL;
    if (reply && cli->json)
        cli_print_json(reply);
    else if (reply && is_csv)
        csv_print_movers(reply);
    else if (reply)
        print_reply(op, reply);

    int status = reply ? EXIT_SUCCESS : EXIT_REFUSED;
    json_decref(reply);
    json_decref(command);
    jostle_close(client);
    return status;
}
