// A mover's `control` and `moves` in JSON.
#pragma once

#include "physics/controls.h"
#include "proto/schema/fields.h"

extern const FieldType type_control; // Control
extern const FieldType type_moves;   // json_t *, borrowed: each action's move, by its name

extern const Schema control_schema, move_schema;

// From moves that have been read, which may be NULL, as may `action`. MOVE_NONE if the action has
// none.
Move move_of_action(json_t *moves, const char *action);

// The position of a name among a scene's `actions`, or MAX_ACTIONS.
uint32_t action_index(json_t *actions, const char *name);
