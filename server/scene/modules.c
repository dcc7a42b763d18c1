#include "server/scene/modules.h"

#include <stdio.h>

#include "server/scene/files.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

const char *module_file(const char *name, ModuleFile file) {
    snprintf(file, sizeof(ModuleFile), "%s.lua", name);
    for (size_t i = 0; name[i]; i++)
        file[i] = (char)(name[i] == '.' ? '/' : name[i]);
    return file;
}

bool modules_next(Reader *modules, Name name, Reader *text) {
    if (!reader_left(modules))
        return false;
    read_sized_text(modules, name, sizeof(Name));
    *text = read_sized(modules);
    return !modules->failed;
}

bool modules_find(const Scene *scene, const char *name, Reader *text) {
    Name each;
    for (Reader in = reader_of(scene->modules.items, scene->modules.count);
         modules_next(&in, each, text);)
        if (strcmp(each, name) == 0)
            return true;
    return false;
}

// Finds the next `require "name"` or `require("name")`. No such name can lead out of the folder.
static bool next_required(const char **at, Name name) {
    while ((*at = strstr(*at, "require"))) {
        *at += strlen("require");
        const char *quote = *at + strspn(*at, "( \t\r\n");
        size_t length = *quote == '"' || *quote == '\'' ? strspn(quote + 1, NAME_LETTERS) : 0;
        if (!length || length > MAX_NAME_BYTES || quote[1] == '.' || quote[1 + length] != *quote)
            continue;
        memcpy(name, quote + 1, length);
        name[length] = '\0';
        return true;
    }
    return false;
}

typedef struct {
    Scene *scene;
    Buffer *paths;
    uint32_t count;
    Error *error;
} Loading;

static bool load_required(Loading *loading, Buffer *source);

static bool load_module(Loading *loading, const char *name) {
    Scene *scene = loading->scene;
    char path[PATH_BYTES];
    scene_file_path(scene, module_file(name, (ModuleFile){0}), path);
    if (loading->paths)
        buffer_add(loading->paths, path, strlen(path) + 1);
    Buffer text = {0};
    Error error;
    bool is_read = scene_file_read(scene, path, MAX_RULES_BYTES, &text, &error),
         is_sound = is_read || error.code == ERROR_NOT_FOUND ||
                    fail(loading->error, error.code, "%s", error.message);
    if (is_read) {
        buffer_add_sized_text(&scene->modules, name);
        buffer_add_sized(&scene->modules, text.items, text.count);
        is_sound = ++loading->count <= MAX_MODULES && scene->modules.count <= MAX_RULES_BYTES
                       ? load_required(loading, &text)
                       : fail(loading->error, ERROR_TOO_LARGE,
                              "the rules require more than the limit of %d files, or of 1 MiB",
                              MAX_MODULES);
    }
    list_free(&text);
    return is_sound;
}

static bool load_required(Loading *loading, Buffer *source) {
    Name name;
    for (const char *at = buffer_text(source); next_required(&at, name);)
        if (!modules_find(loading->scene, name, &(Reader){0}) && !load_module(loading, name))
            return false;
    return true;
}

bool modules_load(Scene *scene, Buffer *paths, Error *error) {
    return load_required(&(Loading){scene, paths, .error = error}, &scene->rules);
}
