// A stage and its scene as bytes. docs/formats.md gives them.
#pragma once

#include "server/scene/stage.h"

// Without `with_rules`, it says nothing of this machine's folders either.
void scene_write(const Scene *scene, bool with_rules, Buffer *out);
Scene *scene_read(Reader *in);

// A quick copy, for another thread to write out. Destroy it on this one.
Stage *stage_copy(const Stage *stage);

void stage_write(const Stage *stage, Buffer *out);

// NULL if the bytes are bad. `engine` is the version that wrote them: if it is not this one, the
// world is whole, but its future may differ.
Stage *stage_read(Scene *scene, Reader *in, uint32_t *engine);

// A copy that can be stepped, with the same future. It is far slower than stage_copy.
Stage *stage_clone(const Stage *stage);

// The layers, the medium, and every wall, zone and link.
void stage_write_geometry(const Stage *stage, Buffer *out);

// Into a stage that has its movers, and no geometry yet.
bool stage_read_geometry(Stage *stage, Reader *in);
