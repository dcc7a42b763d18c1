#include "server/daemon/www.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

#define TEXT "; charset=utf-8"

// libwebsockets' own table lacks WebAssembly, modules and sound.
const char *www_type(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html" TEXT},
        {".htm", "text/html" TEXT},
        {".js", "text/javascript" TEXT},
        {".mjs", "text/javascript" TEXT},
        {".css", "text/css" TEXT},
        {".txt", "text/plain" TEXT},
        {".json", "application/json"},
        {".map", "application/json"},
        {".wasm", "application/wasm"},
        {".xml", "application/xml"},
        {".pdf", "application/pdf"},
        {".webmanifest", "application/manifest+json"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".avif", "image/avif"},
        {".ico", "image/x-icon"},
        {".mp3", "audio/mpeg"},
        {".ogg", "audio/ogg"},
        {".opus", "audio/ogg"},
        {".wav", "audio/wav"},
        {".m4a", "audio/mp4"},
        {".flac", "audio/flac"},
        {".mp4", "video/mp4"},
        {".webm", "video/webm"},
        {".woff", "font/woff"},
        {".woff2", "font/woff2"},
        {".ttf", "font/ttf"},
        {".otf", "font/otf"},
        {".glb", "model/gltf-binary"},
        {".gltf", "model/gltf+json"},
    };
    const char *suffix = strrchr(name, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(types); i++)
        if (strcasecmp(suffix, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

// Whether a real path lies in the folder, with no dotfile on the way there.
static bool is_served(const char *root, const char *real) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(real, root, length) == 0 && (!real[length] || real[length] == '/') &&
           !strstr(real + length, "/.");
}

// A data folder that is not there yet will be made in its parent.
static bool would_serve(const char *root, const char *folder) {
    char real[PATH_MAX], parent[PATH_MAX], whole[2 * PATH_MAX];
    if (realpath(folder, real))
        return is_served(root, real);
    snprintf(parent, sizeof parent, "%s", folder);
    for (size_t length = strlen(parent); length > 1 && parent[length - 1] == '/';)
        parent[--length] = '\0';
    char *slash = strrchr(parent, '/');
    if (slash)
        *slash = '\0';
    if (!realpath(!slash ? "." : *parent ? parent : "/", real))
        return false;
    snprintf(whole, sizeof whole, "%s/%s", real, slash ? slash + 1 : parent);
    return is_served(root, whole);
}

char *www_root(const char *given, const char *data, Error *error) {
    char *root = realpath(given, NULL);
    struct stat status;
    if (!root || stat(root, &status) != 0)
        error_set(error, ERROR_NOT_FOUND, "--www: cannot open %.200s: %s", given, strerror(errno));
    else if (!S_ISDIR(status.st_mode))
        error_set(error, ERROR_BAD_REQUEST, "--www: %.200s is not a folder", given);
    else if (data && would_serve(root, data))
        error_set(error, ERROR_BAD_REQUEST,
                  "--www: the data folder lies in %.200s, where anyone could fetch its secrets",
                  given);
    else
        return root;
    free(root);
    return NULL;
}

// lws_urldecode would turn a + into a space, which is right only in a query.
static bool decode(const char *path, char *out, size_t size) {
    size_t length = 0;
    for (; *path && length + 1 < size; path++) {
        bool is_escape =
            *path == '%' && isxdigit((unsigned char)path[1]) && isxdigit((unsigned char)path[2]);
        out[length] = is_escape ? (char)strtol((char[]){path[1], path[2], 0}, NULL, 16) : *path;
        if (!out[length++])
            return false;
        path += is_escape ? 2 : 0;
    }
    out[length] = '\0';
    return !*path;
}

WwwFile www_open(const char *root, const char *path) {
    WwwFile file = {WWW_NOTHING, .descriptor = -1};
    char name[PATH_MAX], whole[2 * PATH_MAX + 16], real[PATH_MAX];
    if (!decode(path, name, sizeof name) || *name != '/' || strstr(name, "/.") ||
        strstr(name, "//"))
        return file;
    bool is_index = name[strlen(name) - 1] == '/';
    snprintf(whole, sizeof whole, "%s%s%s", root, name, is_index ? "index.html" : "");
    if (!realpath(whole, real) || !is_served(root, real))
        return file;
    // A pipe would block without O_NONBLOCK.
    int descriptor = open(real, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status = {0};
    if (descriptor < 0 || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        file.kind = S_ISDIR(status.st_mode) && !is_index ? WWW_FOLDER : WWW_NOTHING;
        return file;
    }
    file = (WwwFile){WWW_FILE, descriptor, (uint64_t)status.st_size, .type = www_type(whole)};
    snprintf(file.etag, sizeof file.etag, "\"%" PRIx64 "-%" PRIx64 ".%lx\"", file.size,
             (uint64_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return file;
}

static bool take_number(const char **text, uint64_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, (char **)text, 10);
    return true;
}

RangeKind www_range(const char *header, uint64_t size, uint64_t *start, uint64_t *end) {
    static const char unit[] = "bytes=";
    *start = 0;
    *end = size;
    if (strncasecmp(header, unit, strlen(unit)) != 0)
        return RANGE_NONE;
    const char *at = header + strlen(unit);
    uint64_t first = 0, last = UINT64_MAX;
    bool has_first = take_number(&at, &first);
    if (*at++ != '-')
        return RANGE_NONE;
    bool has_last = take_number(&at, &last);
    if (*at || (!has_first && !has_last) || last < first)
        return RANGE_NONE;
    // Without a first byte, the number is that of the last bytes.
    *start = has_first ? first : size - (last < size ? last : size);
    *end = has_first && last < size ? last + 1 : size;
    return *start < size ? RANGE_PART : RANGE_BEYOND;
}
