#include "server/scene/files.h"

#include <errno.h>
#include <stdio.h>

#include "base/embedded.h"

bool file_read(const char *path, size_t limit, Buffer *out, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, ERROR_NOT_FOUND, "cannot open %.200s: %s", path, strerror(errno));
    char chunk[16384];
    size_t length;
    do {
        length = fread(chunk, 1, sizeof chunk, file);
        buffer_add(out, chunk, length);
    } while (length == sizeof chunk && out->count <= limit);
    int errnum = ferror(file) ? errno : 0;
    fclose(file);
    if (errnum)
        return fail(error, ERROR_BAD_REQUEST, "cannot read %.200s: %s", path, strerror(errnum));
    if (out->count <= limit)
        return true;
    return fail(error, ERROR_TOO_LARGE, "%.200s is larger than the limit of %zu MiB", path,
                limit >> 20);
}

const char *scene_file_path(const Scene *scene, const char *name, char path[PATH_BYTES]) {
    const char *slash = strrchr(scene->path, '/');
    int folder = slash && *name != '/' ? (int)(slash + 1 - scene->path) : 0;
    snprintf(path, PATH_BYTES, "%.*s%s", folder, scene->path, name);
    return path;
}

bool scene_file_read(const Scene *scene, const char *path, size_t limit, Buffer *out,
                     Error *error) {
    const EmbeddedFile *file = scene->built_in ? embedded_find(builtin_files, path) : NULL;
    if (file)
        buffer_add(out, file->bytes, file->length);
    return file || file_read(path, limit, out, error);
}
