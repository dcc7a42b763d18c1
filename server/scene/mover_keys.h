// From the keys that users write, and those of their kind, to a mover's definition. Each adds new
// layers to `layers`, and gives a shape that lasts until another is read.
#pragma once

#include "server/scene/instance.h"

// For a new mover, or a group.
bool mover_read_new(SceneInstance *instance, json_t *keys, MoverDef *def, Layers *layers,
                    Error *error);

// Over the definition that a mover has. After a failure that is partly changed.
bool mover_read_change(SceneInstance *instance, json_t *keys, MoverDef *def, Layers *layers,
                       Error *error);
