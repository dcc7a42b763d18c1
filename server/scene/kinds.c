#include "server/scene/kinds.h"

#include "base/suggestion.h"

bool kinds_refuse(json_t *kinds, const char *given, Error *error) {
    Suggestion suggestion = {.typed = given};
    const char *name;
    json_t *kind;
    json_object_foreach (kinds, name, kind)
        suggestion_offer(&suggestion, name);
    if (!json_object_size(kinds))
        return fail(error, ERROR_BAD_REQUEST,
                    "kind: \"%s\" is not defined, as the scene has no `kinds`", given);
    return fail(error, ERROR_BAD_REQUEST, "kind: the scene has no kind \"%s\"; %s", given,
                suggestion_advice(&suggestion));
}

// Sets `kind` to NULL if the keys name none.
static bool find_kind(json_t *kinds, json_t *keys, json_t **kind, Error *error) {
    json_t *given = json_object_get(keys, "kind");
    Name name;
    *kind = NULL;
    if (!given || json_is_null(given))
        return true;
    if (!field_read(schema_find(&mover_schema, "kind", &(size_t){0}), given, name, NULL, error))
        return false;
    *kind = json_object_get(kinds, name);
    return *kind ? true : kinds_refuse(kinds, name, error);
}

bool kinds_resolve(const Scene *scene, json_t *keys, KeyChain *chain, Error *error) {
    json_t *found[COUNT_OF(chain->sets)], *set = keys;
    chain->count = 0;
    for (uint32_t count = 0; count < COUNT_OF(found);) {
        found[count++] = set;
        if (!find_kind(scene->def.kinds, set, &set, error))
            return error_locate(error, found[count - 1], "kind");
        if (set)
            continue;
        while (count)
            chain->sets[chain->count++] = found[--count];
        return true;
    }
    error_set(error, ERROR_BAD_REQUEST,
              "kind: the kinds name each other in a circle, or more than %d deep", MAX_KIND_DEPTH);
    return error_locate(error, keys, "kind");
}

uint32_t chain_rank(const KeyChain *chain, const char *key) {
    uint32_t rank = chain->count;
    while (rank && !json_object_get(chain->sets[rank - 1], key))
        rank--;
    return rank;
}

json_t *chain_get(const KeyChain *chain, const char *key) {
    uint32_t rank = chain_rank(chain, key);
    return rank ? json_object_get(chain->sets[rank - 1], key) : NULL;
}

bool chain_locate(const KeyChain *chain, const char *key, Error *error) {
    uint32_t rank = chain_rank(chain, key);
    return error_locate(error, chain->sets[(rank ? rank : chain->count) - 1], key);
}

bool chain_read(const KeyChain *chain, const Schema *schema, void *to, Layers *layers,
                Error *error) {
    for (uint32_t i = 0; i < chain->count; i++)
        if (!schema_read(schema, chain->sets[i], to, layers, error))
            return false;
    return true;
}
