// The Lua files that a scene's rules require. They are read with the scene, so that a running room
// reads no file, and keeps the version that it began with. A scene's `modules` has, for each, its
// name and its text, both sized.
#pragma once

#include "server/scene/scene.h"

enum { MAX_RULES_BYTES = 1024 * 1024, MAX_MODULES = 64 };

// "lib.teams" is the file lib/teams.lua. Returns `file`.
typedef char ModuleFile[sizeof(Name) + sizeof ".lua"];
const char *module_file(const char *name, ModuleFile file);

// Reads those that the rules name, and those that they name in turn. One that is not there is left
// for `require` to refuse, since its name may stand in a comment. Their paths are appended to
// `paths`, unless it is NULL, each with a NUL.
bool modules_load(Scene *scene, Buffer *paths, Error *error);

// Walks a scene's modules. Returns false after the last.
bool modules_next(Reader *modules, Name name, Reader *text);
bool modules_find(const Scene *scene, const char *name, Reader *text);
