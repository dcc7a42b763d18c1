// A link between the keys that users write and the definition that the engine takes.
#pragma once

#include "server/scene/instance.h"
#include "server/scene/kinds.h"

// Checks a link whose keys have been read into `spec`, finds its movers, and ties it to them as
// they now stand. `old` is NULL for a new one.
bool link_resolve(const SceneInstance *instance, const KeyChain *chain, const LinkDef *old,
                  LinkSpec *spec, Error *error);

// Adds the keys that its type has. They make the same link again, wherever its movers are then.
void link_describe(const LinkDef *def, json_t *object);

// Adds what changes as it moves: `position`, `speed`, and a joint's `at` and `axis`.
void link_describe_state(const SceneInstance *instance, const LinkDef *def, json_t *object);
