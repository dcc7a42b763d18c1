#include "client/cli/identity_file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_path(const Cli *cli, char path[PATH_MAX]) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool has_state = state && *state == '/';
    if (!has_state && !home)
        return false;
    char address[ADDRESS_TEXT_BYTES];
    return snprintf(path, PATH_MAX, "%s%s/jostle/identity-%s", has_state ? state : home,
                    has_state ? "" : "/.local/state",
                    address_format(&cli->address, "", address)) < PATH_MAX;
}

void identity_file_load(const Cli *cli, Jostle *client) {
    char path[PATH_MAX], token[4097];
    FILE *file = find_path(cli, path) ? fopen(path, "r") : NULL;
    if (!file)
        return;
    if (fscanf(file, "%4096s", token) == 1)
        jostle_use(client, "identity", token);
    fclose(file);
}

void identity_file_save(const Cli *cli, Jostle *client) {
    char path[PATH_MAX];
    const char *token = jostle_status(client)->identity;
    if (!*token || !find_path(cli, path))
        return;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return;
    dprintf(file, "%s\n", token);
    close(file);
}
