// The walls, zones and links that one client may know of, with versions that count only the changes
// that it may know of.
#pragma once

#include "server/room/sight.h"

// These are as in knowledge.h. A client that has not joined has no versions: its one is 0.
uint32_t known_geometry_version(const Vision *vision);
bool known_geometry_changes(const Vision *vision, uint32_t since, IndexList *ids);
// Walls and zones are always known.
bool known_geometry_has(const Vision *vision, uint32_t id);

void known_geometry_free(KnownGeometry *known);
