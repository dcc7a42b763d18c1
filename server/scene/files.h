// Reading the files that a scene is made of.
#pragma once

#include "server/scene/scene.h"

// Appends it to `out`.
bool file_read(const char *path, size_t limit, Buffer *out, Error *error);

// The path of a file beside the scene's own. Returns `path`.
const char *scene_file_path(const Scene *scene, const char *name, char path[PATH_BYTES]);
// Reads such a file, which for a built-in scene is built in too.
bool scene_file_read(const Scene *scene, const char *path, size_t limit, Buffer *out, Error *error);
