// A scene: what a room is built from, and rebuilt from at each reset.
#pragma once

#include <stdatomic.h>

#include "proto/schema/keys.h"
#include "server/scene/document.h"

enum { PATH_BYTES = 4096 };

// It never changes once it is loaded, so rooms may share one, whichever threads they run on.
typedef struct Scene {
    atomic_uint references;
    Name name;
    char path[PATH_BYTES]; // for messages, if it is built in
    bool built_in;
    Buffer text; // as it was read
    Document document;
    SceneDef def;
    char rules_path[PATH_BYTES]; // empty if it has no rules
    Buffer rules;
    Buffer modules;              // that they require: see modules.h
    uint64_t version;            // a hash of all those files, and of its levels'
    LIST(struct Scene *) levels; // a reference to each. They have none of their own
} Scene;

// `source` is a file or the name of a built-in scene. These check the top level; building an
// instance checks the rest. On failure `error->line` is the line, or 0 if the file could not be
// read.
Scene *scene_load(const char *source, Error *error);
Scene *scene_load_built_in(const char *name, Error *error);

// `path` gives it its name, and the folder of its rules.
Scene *scene_parse(const char *path, const char *bytes, size_t length, Error *error);

typedef struct {
    Reader text, modules;
} StoredRules;

// The same with its rules given, and without its levels, so that it reads no file.
Scene *scene_restore(const char *path, const char *bytes, size_t length, StoredRules rules,
                     Error *error);

bool scene_has_same_rules(const Scene *scene, const Scene *other);

// Takes over a level, for a scene that is still being made. A level has the scene's `rules` and
// `max_players`, unless it gives its own.
void scene_add_level(Scene *scene, Scene *level);
// The same for a level of another scene, which stays as it is.
void scene_share_level(Scene *scene, Scene *level);
// The scene itself, or its level of that name. NULL if there is none.
Scene *scene_level(Scene *scene, const char *name);

// Sets `paths` to those of the rules, modules and levels that a scene file now names, whether or
// not they are there. Each ends with a NUL. A scene that does not parse leaves them alone.
void scene_list_parts(const char *path, Buffer *paths);

// An error in loading or building a scene, as FILE:LINE: cause where it has a place. Returns
// `text`.
const char *scene_explain(const char *path, const Error *error, char text[ERROR_MESSAGE_BYTES]);

// Makes that the message, for an error in another file than the caller has in hand.
void scene_place_error(const char *path, Error *error);

Scene *scene_retain(Scene *scene);
void scene_release(Scene *scene);

// Appends their names, separated by commas.
void scene_list_built_in(Buffer *out);
