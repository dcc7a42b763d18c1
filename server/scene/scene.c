#include "server/scene/scene.h"

#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/embedded.h"
#include "base/text.h"
#include "server/scene/files.h"
#include "server/scene/modules.h"

#define SCENE_SUFFIX ".yaml"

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

static bool read_rules(Scene *scene, Buffer *paths, Error *error) {
    return scene_file_read(scene, scene->rules_path, MAX_RULES_BYTES, &scene->rules, error) &&
           modules_load(scene, paths, error);
}

static bool load_rules(Scene *scene, const StoredRules *stored, Error *error) {
    if (!*scene->def.rules)
        return true;
    scene_file_path(scene, scene->def.rules, scene->rules_path);
    if (stored) {
        buffer_add(&scene->rules, stored->text.at, reader_left(&stored->text));
        buffer_add(&scene->modules, stored->modules.at, reader_left(&stored->modules));
    }
    return stored || read_rules(scene, NULL, error) ||
           error_locate(error, scene->document.root, "rules");
}

static void add_to_version(Scene *scene, const Scene *part) {
    const Buffer *files[] = {&part->text, &part->rules, &part->modules};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scene->version = XXH3_64bits_withSeed(files[i]->items, files[i]->count, scene->version);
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
                    const StoredRules *stored_rules, Error *error) {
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
            load_rules(scene, stored_rules, error)) {
            add_to_version(scene, scene);
            return scene;
        }
        document_place_error(&scene->document, error);
    }
    scene_release(scene);
    return NULL;
}

void scene_add_level(Scene *scene, Scene *level) {
    if (!*level->def.rules) {
        text_copy(level->rules_path, sizeof level->rules_path, scene->rules_path);
        buffer_add(&level->rules, scene->rules.items, scene->rules.count);
        buffer_add(&level->modules, scene->modules.items, scene->modules.count);
    }
    if (!json_object_get(level->document.root, "max_players"))
        level->def.max_players = scene->def.max_players;
    scene_share_level(scene, level);
}

void scene_share_level(Scene *scene, Scene *level) {
    list_push(&scene->levels, level);
    add_to_version(scene, level);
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
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char name[2 * sizeof(Name)];
        snprintf(name, sizeof name, "%s%s", stem, suffixes[i]);
        scene_file_path(scene, name, path);
        if (scene->built_in || stat(path, &(struct stat){0}) == 0)
            return;
    }
}

static bool load_level(Scene *scene, const char *stem, Error *error) {
    char path[PATH_BYTES];
    find_level(scene, stem, path);
    Buffer bytes = {0};
    bool is_read = scene_file_read(scene, path, MAX_SCENE_BYTES, &bytes, error);
    Scene *level = is_read
                       ? parse(path, scene->built_in, buffer_text(&bytes), bytes.count, NULL, error)
                       : NULL;
    list_free(&bytes);
    if (level) {
        scene_add_level(scene, level);
    } else if (is_read) {
        scene_place_error(path, error);
    } else {
        if (strchr(stem, '.'))
            error_set(error, error->code, "%.300s; give a level's name without its suffix",
                      error->message);
        error_locate(error, scene->document.root, "levels");
        document_place_error(&scene->document, error);
    }
    return level;
}

static const char *level_stem(const Scene *scene, size_t index, Name stem) {
    field_read(&(Field){"levels", &type_text, .max = MAX_NAME_BYTES},
               json_array_get(scene->def.levels, index), stem, NULL, &(Error){0});
    return stem;
}

// `scene` may be NULL.
static Scene *load_levels(Scene *scene, Error *error) {
    for (size_t i = 0; scene && i < json_array_size(scene->def.levels); i++) {
        Name stem;
        level_stem(scene, i, stem);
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

Scene *scene_restore(const char *path, const char *bytes, size_t length, StoredRules rules,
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
    Scene *scene = file_read(source, MAX_SCENE_BYTES, &bytes, error)
                       ? scene_parse(source, buffer_text(&bytes), bytes.count, error)
                       : NULL;
    list_free(&bytes);
    return scene;
}

static Scene *load_without_parts(const char *path) {
    Buffer bytes = {0};
    Error error;
    Scene *scene =
        file_read(path, MAX_SCENE_BYTES, &bytes, &error)
            ? scene_restore(path, buffer_text(&bytes), bytes.count, (StoredRules){0}, &error)
            : NULL;
    list_free(&bytes);
    return scene;
}

static void list_rules(Scene *scene, Buffer *paths) {
    if (!scene || !*scene->rules_path)
        return;
    buffer_add(paths, scene->rules_path, strlen(scene->rules_path) + 1);
    read_rules(scene, paths, &(Error){0});
}

void scene_list_parts(const char *path, Buffer *paths) {
    Scene *scene = load_without_parts(path);
    if (!scene)
        return;
    paths->count = 0;
    list_rules(scene, paths);
    for (size_t i = 0; i < json_array_size(scene->def.levels); i++) {
        char level_path[PATH_BYTES];
        find_level(scene, level_stem(scene, i, (Name){0}), level_path);
        buffer_add(paths, level_path, strlen(level_path) + 1);
        Scene *level = load_without_parts(level_path);
        list_rules(level, paths);
        scene_release(level);
    }
    scene_release(scene);
}

bool scene_has_same_rules(const Scene *scene, const Scene *other) {
    return buffers_equal(&scene->rules, &other->rules) &&
           buffers_equal(&scene->modules, &other->modules);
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
    list_free(&scene->modules);
    list_free(&scene->text);
    free(scene);
}
