// jostle say and jostle chat: each joins, speaks once, and leaves.
#include "base/text.h"
#include "client/cli/cli.h"

// Takes the reference to `value`.
static int speak(Cli *cli, const char *op, const char *key, json_t *value) {
    const char *name = argument(&cli->arguments, "name");
    json_t *command = json_pack("{ss so}", "op", op, key, value),
           *join = json_pack("{ss s[]}", "role",
                             argument(&cli->arguments, "seat") ? "player" : "spectator", "events");
    json_set_text(join, "name", name ? name : "jostle");
    Jostle *client;
    int status = cli_join(cli, join, &client);
    json_t *reply = status == EXIT_SUCCESS ? cli_call(cli, client, command) : NULL;
    if (reply && cli->json)
        cli_print_json(reply);
    status = status == EXIT_SUCCESS && !reply ? EXIT_REFUSED : status;
    json_decref(reply);
    json_decref(command);
    jostle_close(client);
    return status;
}

static const char *one_word(const Cli *cli) {
    return cli->arguments.words.count == 1 && text_is_utf8(cli->arguments.words.items[0])
               ? cli->arguments.words.items[0]
               : NULL;
}

static int say(Cli *cli) {
    Error error;
    if (!one_word(cli))
        return cli_complain(EXIT_USAGE, "say needs one value, as in: jostle say ready");
    json_t *data = cli_value(one_word(cli), &error);
    return data ? speak(cli, "say", "data", data) : cli_complain(EXIT_USAGE, "%s", error.message);
}

static int chat(Cli *cli) {
    if (!one_word(cli))
        return cli_complain(EXIT_USAGE, "chat needs one text, as in: jostle chat 'Good game'");
    return speak(cli, "chat", "text", json_string(one_word(cli)));
}

static const Option options[] = {
    {"name", "NAME", "who speaks (default: jostle)"},
    {"seat", NULL, "as a player, and not as a spectator"},
    MATCH_OPTIONS,
    {0},
};

const Subcommand say_tool = {
    "say", "Send a message to the rules", "'{\"vote\": 2}'", options, say, .words = " DATA"};
const Subcommand chat_tool = {
    "chat", "Talk to the whole room", "'Good game' --name referee", options,
    chat,   .words = " TEXT"};
