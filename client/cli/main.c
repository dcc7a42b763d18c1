// jostle: finds the command, and reads the options that all commands share.
#include <errno.h>
#include <locale.h>

#include "base/process.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "client/cli/ops.h"

static const Subcommand *const tools[] = {&view_tool, &watch_tool, &top_tool, &load_tool,
                                          &say_tool,  &chat_tool,  &new_tool, &test_tool};

static const Option common_options[] = {
    {"server", "HOST:PORT", "the daemon (default: $JOSTLE_SERVER, or 127.0.0.1:7700)"},
    {"room", "ROOM", "the room (default: the first)"},
    {"token", "TOKEN", "the admin token (default: $JOSTLE_TOKEN)"},
    {"password", "PASSWORD", "the daemon's password (default: $JOSTLE_PASSWORD)"},
    {"json", NULL, "print JSON"},
    {"version", NULL, "print the release"},
    {"help", NULL, "print this"},
    {0},
};

static const Option network_options[] = {
    {"lag", "TIME", "add this to every round trip, such as 100ms"},
    {"jitter", "TIME", "and vary it by up to this much"},
    {0},
};

static bool is_command(Op op) {
    return op != OP_COUNT && !(op_table[op].flags & OP_STREAMED);
}

static int print_overview(void) {
    puts("Usage: jostle [OPTIONS] [COMMAND]\n\nA client of jostled. With no command it opens the "
         "view.\n");
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        printf("  %-10s%s\n", tools[i]->name, tools[i]->summary);
    for (Op op = 0; op < OP_COUNT; op++)
        if (is_command(op))
            printf("  %-10s%s%s\n", op_table[op].name, op_table[op].summary,
                   op_table[op].flags & OP_ADMIN ? " (admin)" : "");
    putchar('\n');
    options_print(stdout, common_options);
    puts("\nA vector is 3,4 or 400@30 (a size, at degrees). `jostle COMMAND --help` says more.\n\n"
         "Example:\n  jostle push boulder 400@30 --for 3");
    return EXIT_SUCCESS;
}

static int print_help(const Subcommand *tool, Op op, const Option *const *tables) {
    if (tool)
        printf("Usage: jostle %s%s [OPTIONS]\n", tool->name, tool->words ? tool->words : "");
    else
        op_print_usage(op);
    printf("\n%s.\n\n", tool ? tool->summary : op_table[op].summary);
    for (; *tables; tables++)
        options_print(stdout, *tables);
    printf("\nExample:\n  jostle %s %s\n", tool ? tool->name : op_table[op].name,
           tool ? tool->example : op_table[op].example);
    return EXIT_SUCCESS;
}

static bool is_switch(const Option *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->name && !table->value;
}

// Options may come first, so the command is the first word that is not an option's value. Returns
// its position, or `count`.
static int find_command(int count, char **values) {
    int at = 0;
    while (at < count && (strncmp(values[at], "--", 2) == 0 || strcmp(values[at], "-h") == 0)) {
        const char *name = values[at] + 2; // empty for -h
        bool takes_value = *name && !strchr(name, '=') && !is_switch(common_options, name);
        for (size_t i = 0; i < COUNT_OF(tools); i++)
            takes_value &= !is_switch(tools[i]->options, name);
        at += 1 + takes_value;
    }
    return at < count ? at : count;
}

static int refuse_command(const char *name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        suggestion_offer(&suggestion, tools[i]->name);
    for (Op op = 0; op < OP_COUNT; op++)
        if (is_command(op))
            suggestion_offer(&suggestion, op_table[op].name);
    return cli_complain(EXIT_USAGE, "there is no command \"%s\"; %s", name,
                        suggestion_advice(&suggestion));
}

static const char *setting(const Cli *cli, const char *option, const char *variable) {
    const char *value =
        argument(&cli->arguments, option) ? argument(&cli->arguments, option) : getenv(variable);
    return value && *value ? value : NULL;
}

static bool read_common(Cli *cli, bool allows_ws, Error *error) {
    const Arguments *arguments = &cli->arguments;
    const char *server = setting(cli, "server", "JOSTLE_SERVER");
    cli->room = argument(arguments, "room");
    cli->token = setting(cli, "token", "JOSTLE_TOKEN");
    cli->password = setting(cli, "password", "JOSTLE_PASSWORD");
    cli->json = argument(arguments, "json");
    const char *const texts[] = {cli->room, cli->token, cli->password};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] && !text_is_utf8(texts[i]))
            return fail(error, ERROR_BAD_REQUEST,
                        "the room, the token and the password must be UTF-8 text");
    return address_parse(server ? server : DEFAULT_SERVER, allows_ws, &cli->address, error) &&
           argument_seconds(arguments, "lag", 10, &cli->lag, error) &&
           argument_seconds(arguments, "jitter", 10, &cli->jitter, error);
}

static int run(Cli *cli, int count, char **values) {
    int position = find_command(count, values);
    const char *name = position < count ? values[position] : view_tool.name;
    const Subcommand *tool = NULL;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        tool = strcmp(tools[i]->name, name) == 0 ? tools[i] : tool;
    Op op = op_named(name);
    if (strcmp(name, "help") == 0)
        return print_overview();
    if (!tool && !is_command(op))
        return refuse_command(name);

    Option own[MAX_OP_OPTIONS];
    if (!tool)
        op_options(op, own);
    const Option *const tables[] = {tool ? tool->options : own,
                                    tool && !tool->is_offline ? network_options : (Option[]){{0}},
                                    common_options, NULL};
    Error error;
    if (!arguments_parse(&cli->arguments, count, values, tables, &error))
        return cli_complain(EXIT_USAGE, "%s", error.message);
    if (position < count && cli->arguments.words.count)
        list_remove(&cli->arguments.words, 0);
    if (argument(&cli->arguments, "help"))
        return position < count ? print_help(tool, op, tables) : print_overview();
    if (argument(&cli->arguments, "version"))
        return puts("jostle " JOSTLE_RELEASE) < 0;
    if (!read_common(cli, tool == &load_tool, &error))
        return cli_complain(EXIT_USAGE, "%s", error.message);
    if (tool && !tool->words && cli->arguments.words.count)
        return cli_complain(EXIT_USAGE, "%s does not take \"%s\"", name,
                            cli->arguments.words.items[0]);
    // An op's arguments all go into JSON, so they must be UTF-8. Another subcommand's may be paths,
    // which can hold any bytes.
    for (int i = 0; !tool && i < count; i++)
        if (!text_is_utf8(values[i]))
            return cli_complain(EXIT_USAGE, "\"%.64s\" is not UTF-8 text", values[i]);
    return tool ? tool->run(cli) : op_run(cli, op);
}

int main(int argc, char **argv) {
    Cli cli = {0};
    fill_standard_streams();
    setlocale(LC_CTYPE, "C.UTF-8"); // for the widths of characters
    int status = run(&cli, argc - 1, argv + 1);
    // It is not a failure if the program that reads our output, such as head, has closed the pipe.
    if (!cli_flush(&cli) && cli.output_error != EPIPE)
        status =
            cli_complain(EXIT_REFUSED, "cannot write the output: %s", strerror(cli.output_error));
    arguments_free(&cli.arguments);
    if (cli_interrupted)
        die_of_signal(cli_interrupted);
    return status;
}
