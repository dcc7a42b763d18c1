// What is allowed in a scene, but is most likely a mistake.
#pragma once

#include "server/scene/instance.h"

// Calls `warn` with FILE:LINE: cause, for each. The scene must be one that builds.
void scene_lint(const Scene *scene, void (*warn)(void *context, const char *text), void *context);
// The same for what a level lacks, and the first scene has.
void scene_lint_level(const Scene *first, const Scene *level,
                      void (*warn)(void *context, const char *text), void *context);
// The same for the first motor that is stuck.
void scene_lint_motors(const SceneInstance *instance, void (*warn)(void *context, const char *text),
                       void *context);
