#include "server/scene/scene.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/text.h"

#define SCENE_SUFFIX ".yaml"

enum { MAX_RULES_BYTES = 1024 * 1024 };

void scene_list_built_in(Buffer *out) {
    const char *separator = "";
    for (const EmbeddedFile *file = builtin_files; file->name; file++) {
        const char *suffix = strstr(file->name, SCENE_SUFFIX);
        if (suffix) {
            buffer_printf(out, "%s%.*s", separator, (int)(suffix - file->name), file->name);
            separator = ", ";
        }
    }
}

static bool read_file(const char *path, size_t limit, Buffer *out, Error *error) {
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

static bool load_rules(Scene *scene, const Reader *stored, Error *error) {
    const char *name = scene->def.rules, *slash = strrchr(scene->path, '/');
    if (!*name)
        return true;
    int folder = slash && *name != '/' ? (int)(slash + 1 - scene->path) : 0;
    snprintf(scene->rules_path, sizeof scene->rules_path, "%.*s%s", folder, scene->path, name);
    const EmbeddedFile *file = scene->built_in ? embedded_find(builtin_files, name) : NULL;
    if (file)
        buffer_add(&scene->rules, file->bytes, file->length);
    if (stored)
        buffer_add(&scene->rules, stored->at, reader_left(stored));
    return file || stored || read_file(scene->rules_path, MAX_RULES_BYTES, &scene->rules, error) ||
           error_locate(error, scene->document.root, "rules");
}

static void name_after_file(Scene *scene) {
    const char *slash = strrchr(scene->path, '/');
    char stem[PATH_BYTES];
    text_copy(stem, sizeof stem, slash ? slash + 1 : scene->path);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    text_make_printable(scene->name, sizeof scene->name, stem);
}

static Scene *parse(const char *path, bool built_in, const char *bytes, size_t length,
                    const Reader *stored_rules, Error *error) {
    Scene *scene = memory_zeroed(1, sizeof *scene);
    scene->references = 1;
    scene->built_in = built_in;
    scene->def = (SceneDef)SCENE_DEFAULTS;
    text_copy(scene->path, sizeof scene->path, path);
    name_after_file(scene);
    buffer_add(&scene->text, bytes, length);
    if (document_parse(&scene->document, bytes, length, error)) {
        json_t *root = scene->document.root;
        if ((json_is_null(root) || schema_read(&scene_schema, root, &scene->def, NULL, error)) &&
            load_rules(scene, stored_rules, error))
            return scene;
        document_place_error(&scene->document, error);
    }
    scene_release(scene);
    return NULL;
}

void scene_add_level(Scene *scene, Scene *level) {
    if (!*level->def.rules) {
        text_copy(level->rules_path, sizeof level->rules_path, scene->rules_path);
        buffer_add(&level->rules, scene->rules.items, scene->rules.count);
    }
    if (!json_object_get(level->document.root, "max_players"))
        level->def.max_players = scene->def.max_players;
    list_push(&scene->levels, level);
}

Scene *scene_level(Scene *scene, const char *name) {
    list_each (level, &scene->levels)
        if (strcmp((*level)->name, name) == 0)
            return *level;
    return strcmp(scene->name, name) == 0 ? scene : NULL;
}

// Without a file of any suffix, it is the path with the first.
static void find_level(const Scene *scene, const char *stem, char path[PATH_BYTES]) {
    static const char *const suffixes[] = {SCENE_SUFFIX, ".yml", ".json", SCENE_SUFFIX};
    const char *slash = strrchr(scene->path, '/');
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        snprintf(path, PATH_BYTES, "%.*s%s%s", slash ? (int)(slash + 1 - scene->path) : 0,
                 scene->path, stem, suffixes[i]);
        if (scene->built_in || stat(path, &(struct stat){0}) == 0)
            return;
    }
}

static bool load_level(Scene *scene, const char *stem, Error *error) {
    char path[PATH_BYTES];
    find_level(scene, stem, path);
    const EmbeddedFile *file = scene->built_in ? embedded_find(builtin_files, path) : NULL;
    Buffer bytes = {0};
    if (file)
        buffer_add(&bytes, file->bytes, file->length);
    bool is_read = file || read_file(path, MAX_SCENE_BYTES, &bytes, error);
    Scene *level =
        is_read ? parse(path, file, buffer_text(&bytes), bytes.count, NULL, error) : NULL;
    list_free(&bytes);
    if (level) {
        scene_add_level(scene, level);
    } else if (is_read) {
        scene_place_error(path, error);
    } else {
        error_locate(error, scene->document.root, "levels");
        document_place_error(&scene->document, error);
    }
    return level;
}

// `scene` may be NULL.
static Scene *load_levels(Scene *scene, Error *error) {
    for (size_t i = 0; scene && i < json_array_size(scene->def.levels); i++) {
        Name stem;
        field_read(&(Field){"levels", &type_text, .max = MAX_NAME_BYTES},
                   json_array_get(scene->def.levels, i), stem, NULL, error);
        if (!scene_level(scene, stem) && !load_level(scene, stem, error)) {
            scene_release(scene);
            return NULL;
        }
    }
    return scene;
}

Scene *scene_parse(const char *path, const char *bytes, size_t length, Error *error) {
    return load_levels(parse(path, false, bytes, length, NULL, error), error);
}

Scene *scene_restore(const char *path, const char *bytes, size_t length, Reader rules,
                     Error *error) {
    return parse(path, false, bytes, length, &rules, error);
}

Scene *scene_load_built_in(const char *name, Error *error) {
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "%s" SCENE_SUFFIX, name);
    const EmbeddedFile *file = embedded_find(builtin_files, path);
    if (file)
        return load_levels(parse(path, true, file->bytes, file->length, NULL, error), error);
    Buffer names = {0};
    scene_list_built_in(&names);
    error_set(error, ERROR_NOT_FOUND, "there is no scene \"%.100s\"; the built-in ones are %s",
              name, buffer_text(&names));
    list_free(&names);
    return NULL;
}

Scene *scene_load(const char *source, Error *error) {
    struct stat status;
    if (!strpbrk(source, "/.") && (stat(source, &status) != 0 || S_ISDIR(status.st_mode)))
        return scene_load_built_in(source, error);
    Buffer bytes = {0};
    Scene *scene = read_file(source, MAX_SCENE_BYTES, &bytes, error)
                       ? scene_parse(source, buffer_text(&bytes), bytes.count, error)
                       : NULL;
    list_free(&bytes);
    return scene;
}

void scene_find_rules(const char *path, char rules_path[PATH_BYTES]) {
    Buffer bytes = {0};
    Error error;
    Scene *scene = read_file(path, MAX_SCENE_BYTES, &bytes, &error)
                       ? scene_restore(path, buffer_text(&bytes), bytes.count, (Reader){0}, &error)
                       : NULL;
    if (scene)
        text_copy(rules_path, PATH_BYTES, scene->rules_path);
    scene_release(scene);
    list_free(&bytes);
}

const char *scene_explain(const char *path, const Error *error, char text[ERROR_MESSAGE_BYTES]) {
    Buffer whole = {0};
    if (error->line)
        buffer_printf(&whole, "%s:%u: ", path, error->line);
    buffer_add_text(&whole, error->message);
    text_make_printable(text, ERROR_MESSAGE_BYTES, buffer_text(&whole));
    list_free(&whole);
    return text;
}

void scene_place_error(const char *path, Error *error) {
    char text[ERROR_MESSAGE_BYTES];
    error_set(error, error->code, "%s", scene_explain(path, error, text));
    error->is_placed = true;
}

Scene *scene_retain(Scene *scene) {
    scene->references++;
    return scene;
}

void scene_release(Scene *scene) {
    if (!scene || --scene->references)
        return;
    list_each (level, &scene->levels)
        scene_release(*level);
    list_free(&scene->levels);
    document_free(&scene->document);
    list_free(&scene->rules);
    list_free(&scene->text);
    free(scene);
}
