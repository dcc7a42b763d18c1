// jostle test. The daemon has the engine and the rules, so it does the work.
#include <errno.h>
#include <limits.h>
#include <unistd.h>
#include <uv.h>

#include "client/cli/cli.h"

static int run(Cli *cli) {
    if (!cli->arguments.words.count)
        return cli_complain(EXIT_USAGE, "test needs a file, as in: jostle test test.lua");
    char own[PATH_MAX] = "", daemon[PATH_MAX + 8];
    uv_exepath(own, &(size_t){sizeof own});
    const char *slash = strrchr(own, '/'), *ticks = argument(&cli->arguments, "restart-every");
    snprintf(daemon, sizeof daemon, "%.*sjostled", slash ? (int)(slash + 1 - own) : 0, own);
    LIST(const char *) words = {0};
    list_push(&words, daemon);
    list_push(&words, "--test");
    if (ticks) {
        list_push(&words, "--restart-every");
        list_push(&words, ticks);
    }
    list_push(&words, "--");
    list_each (file, &cli->arguments.words)
        list_push(&words, *file);
    list_push(&words, NULL);
    execv(daemon, (char *const *)words.items);
    int status = cli_complain(EXIT_REFUSED, "cannot run %s: %s", daemon, strerror(errno));
    list_free(&words);
    return status;
}

static const Option options[] = {
    {"restart-every", "TICKS", "restart every room that often, as after a crash"},
    {0},
};

const Subcommand test_tool = {"test",
                              "Test a game's rules, with no daemon and no waiting",
                              "test.lua",
                              options,
                              run,
                              .words = " FILE.lua...",
                              .is_offline = true};
