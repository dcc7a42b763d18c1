// jostle new: writes a working game into a new folder.
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/text.h"
#include "client/cli/cli.h"

#define NAME_MARK "@NAME@"

// What has been made so far, so that a failure leaves nothing behind.
typedef LIST(char *) Made;

static void note(Made *made, const char *path) {
    list_push(made, memory_copy(path, strlen(path) + 1));
}

// The template's name for a file. Git and the linters would take a dotfile there for their own.
static void path_of(const char *folder, const char *name, char path[PATH_MAX]) {
    static const char dot[] = "dot-";
    bool is_dotfile = strncmp(name, dot, strlen(dot)) == 0;
    snprintf(path, PATH_MAX, "%s/%s%s", folder, is_dotfile ? "." : "",
             name + (is_dotfile ? strlen(dot) : 0));
}

static void make_folders(char *path, size_t start, Made *made) {
    for (char *slash = path + start; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, ACCESSPERMS) == 0)
            note(made, path);
    }
}

static bool write_file(const char *path, const char *text, const char *name, Made *made) {
    FILE *file = fopen(path, "wx");
    if (!file)
        return false;
    note(made, path);
    for (const char *mark; (mark = strstr(text, NAME_MARK)); text = mark + strlen(NAME_MARK))
        fprintf(file, "%.*s%s", (int)(mark - text), text, name);
    fputs(text, file);
    bool has_failed = ferror(file);
    return fclose(file) == 0 && !has_failed;
}

static int write_game(const char *folder, const char *name, Made *made) {
    if (mkdir(folder, ACCESSPERMS) != 0)
        return cli_complain(EXIT_REFUSED, "cannot make the folder %s: %s", folder,
                            errno == EEXIST ? "it exists, and nothing is ever written over"
                                            : strerror(errno));
    note(made, folder);
    for (const EmbeddedFile *file = template_files; file->name; file++) {
        char path[PATH_MAX];
        path_of(folder, file->name, path);
        make_folders(path, strlen(folder), made);
        if (!write_file(path, file->bytes, name, made))
            return cli_complain(EXIT_REFUSED, "cannot write %s: %s", path, strerror(errno));
    }
    return EXIT_SUCCESS;
}

// It goes into HTML and Markdown as it is.
static bool is_plain(const char *name) {
    char printable[NAME_MAX + 1];
    return *name && !strpbrk(name, "<>&") &&
           strcmp(text_make_printable(printable, sizeof printable, name), name) == 0;
}

static int run(Cli *cli) {
    if (cli->arguments.words.count != 1)
        return cli_complain(EXIT_USAGE, "new needs the game's name, as in: jostle new coin-rush");
    char folder[PATH_MAX / 2];
    text_copy(folder, sizeof folder, cli->arguments.words.items[0]);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
    const char *name = strrchr(folder, '/') ? strrchr(folder, '/') + 1 : folder;
    if (!is_plain(name))
        return cli_complain(EXIT_USAGE, "a game's name is printable text, without <, > or &");
    Made made = {0};
    int status = write_game(folder, name, &made);
    for (uint32_t i = made.count; i-- > 0; free(made.items[i]))
        if (status != EXIT_SUCCESS)
            remove(made.items[i]);
    list_free(&made);
    if (status == EXIT_SUCCESS)
        printf("Wrote a game. In the folder %s, run\n\n"
               "  jostled game.yaml --www site --data data --watch\n\n"
               "and open http://127.0.0.1:7701/ in two windows. README.md says what is where.\n",
               folder);
    return status;
}

const Subcommand new_tool = {"new",
                             "Write a new game: its scene, rules, page and bot",
                             "coin-rush",
                             (const Option[]){{0}},
                             run,
                             .words = " NAME",
                             .is_offline = true};
