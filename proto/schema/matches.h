// The keys of a public game: a scene's `matches` and `levels`, and a mover's `visible_to`.
#pragma once

#include "proto/schema/fields.h"

enum { MAX_LEVELS = 64, MAX_PARAMS_BYTES = 1024 };

typedef struct {
    uint32_t max; // 0 if the scene has no `matches`
    double linger;
    json_t *params; // the values that each may have; borrowed, or NULL
} MatchesDef;

extern const Schema matches_schema; // MatchesDef

extern const FieldType type_matches;  // MatchesDef
extern const FieldType type_levels;   // json_t *, borrowed: a list of files' stems
extern const FieldType type_audience; // json_t *, borrowed: a list of players' ids and teams' names

// Returns `given` with its values spelt as the scene lists them, so that equal ones compare equal.
// `given` may be NULL. NULL if the scene does not list one.
json_t *matches_choose_params(const MatchesDef *matches, json_t *given, Error *error);
// The same for `open`, which takes any if the scene lists none.
json_t *matches_admin_params(const MatchesDef *matches, json_t *given, Error *error);

// `team` may be empty.
bool audience_has(const json_t *audience, uint32_t player, const char *team);
