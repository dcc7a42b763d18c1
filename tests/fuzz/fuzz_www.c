// A request's path under --www, and then its Range header. Nothing private may be opened.
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include <sys/stat.h>

#include "server/daemon/www.h"
#include "tests/fuzz/fuzz.h"

static char folder[] = "/tmp/jostle-www-XXXXXX";
static char *root;

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
                        struct FTW *place UNUSED) {
    return remove(path);
}

static void remove_site(void) {
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(root);
}

// A name that ends in a slash is a folder's, and a text that starts with a dot is a link's target.
static void make_site(void) {
    static const char *const entries[][2] = {{"site/", ""},
                                             {"site/index.html", "public"},
                                             {"site/a/", ""},
                                             {"site/a/b c.js", "public"},
                                             {"site/a/up", ".."},
                                             {"site/.env", "private"},
                                             {"site/a/env", "../.env"},
                                             {"site/out", ".."},
                                             {"site2/", ""},
                                             {"site2/index.html", "private"},
                                             {"key", "private"}};
    char path[128];
    if (!mkdtemp(folder))
        abort();
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *text = entries[i][1];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i][0]);
        FILE *file = *text && *text != '.' ? fopen(path, "w") : NULL;
        if (file    ? fputs(text, file) < 0 || fclose(file)
            : *text ? symlink(text, path)
                    : mkdir(path, S_IRWXU))
            abort();
    }
    snprintf(path, sizeof path, "%s/site", folder);
    root = www_root(path, NULL, &(Error){0});
    atexit(remove_site);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (!root)
        make_site();
    Reader in = reader_of(bytes, length), piece;
    Buffer path = {0}, range = {0};
    next_piece(&in, &piece);
    buffer_add(&path, piece.at, reader_left(&piece));
    buffer_add(&range, in.at, reader_left(&in));
    WwwFile file = www_open(root, buffer_text(&path));
    if (file.kind == WWW_FILE) {
        char text[16] = "";
        if (read(file.descriptor, text, sizeof text - 1) < 0 || strcmp(text, "public") != 0)
            abort();
        close(file.descriptor);
    }
    uint64_t start, end;
    if (www_range(buffer_text(&range), length, &start, &end) == RANGE_PART)
        assert(start < end && end <= length);
    list_free(&path);
    list_free(&range);
    return 0;
}
