// An instance and its scene as bytes. docs/formats.md gives them.
#pragma once

#include "server/scene/instance.h"

// Without `with_rules`, the rules are left out, and the path is cut to the file's name.
void scene_write(const Scene *scene, bool with_rules, Buffer *out);
Scene *scene_read(Reader *in, uint32_t format);

// A quick copy, for another thread to write out. Destroy it on this one.
SceneInstance *instance_copy(const SceneInstance *instance);

void instance_write(const SceneInstance *instance, Buffer *out);

// NULL if the bytes are bad. `engine` is the version that wrote them: if it is not this one, the
// world is whole, but its future may differ.
SceneInstance *instance_read(Scene *scene, Reader *in, uint32_t format, uint32_t *engine);

// A copy that can be stepped, with the same future. It is far slower than instance_copy.
SceneInstance *instance_clone(const SceneInstance *instance);

// The layers, the medium, and every wall, zone and link.
void instance_write_geometry(const SceneInstance *instance, Buffer *out);

// The same with only these ids, in rising order. One that is gone has this kind, and no keys.
enum { GEOMETRY_REMOVED = 255 };

void instance_write_geometry_changes(const SceneInstance *instance, const IndexList *ids,
                                     Buffer *out);

// Into an instance that has its movers, and no geometry yet.
bool instance_read_geometry(SceneInstance *instance, Reader *in);
