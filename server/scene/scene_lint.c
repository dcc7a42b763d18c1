#include "server/scene/scene_lint.h"

#include "base/suggestion.h"

typedef struct {
    const Scene *scene;
    Layers layers;
    uint32_t occupied, warned; // a bit for each layer
    void (*warn)(void *context, const char *text);
    void *context;
} Lint;

// The layers that a thing's `layer` or `hits` names, as bits.
static uint32_t layers_in(Lint *lint, json_t *thing, const char *key) {
    const Field *field = schema_find(&mover_schema, key, &(size_t){0});
    json_t *value = json_object_get(thing, key);
    uint32_t bits = 0;
    if (!value || !field_read(field, value, &bits, &lint->layers, &(Error){0}))
        return 0;
    return bits == ALL_LAYERS ? 0 : bits;
}

static void note_layer(Lint *lint, json_t *thing) {
    lint->occupied |= layers_in(lint, thing, "layer");
}

static bool has_text(const Buffer *file, const char *text) {
    return file->count && memmem(file->items, file->count, text, strlen(text));
}

// A layer that the rules mention gets no warning, since they may put something in it.
static bool rules_mention(const Scene *scene, const char *name) {
    return has_text(&scene->rules, name) || has_text(&scene->modules, name);
}

static void check_hits(Lint *lint, json_t *thing) {
    uint32_t empty = layers_in(lint, thing, "hits") & ~lint->occupied & ~lint->warned;
    lint->warned |= empty;
    for (; empty; empty &= empty - 1) {
        Suggestion suggestion = {.typed = lint->layers.names[__builtin_ctz(empty)]};
        if (rules_mention(lint->scene, suggestion.typed))
            continue;
        for (uint32_t bits = lint->occupied; bits; bits &= bits - 1)
            suggestion_offer(&suggestion, lint->layers.names[__builtin_ctz(bits)]);
        Error error;
        error_set(&error, ERROR_BAD_REQUEST, "hits: nothing in the scene has the layer \"%s\"; %s",
                  suggestion.typed, suggestion_advice(&suggestion));
        error_locate(&error, thing, "hits");
        document_place_error(&lint->scene->document, &error);
        char text[ERROR_MESSAGE_BYTES];
        lint->warn(lint->context, scene_explain(lint->scene->path, &error, text));
    }
}

static void visit_things(Lint *lint, void (*visit)(Lint *lint, json_t *thing)) {
    const SceneDef *def = &lint->scene->def;
    json_t *const lists[] = {def->movers, def->walls, def->player}, *thing;
    const char *name;
    size_t index;
    json_object_foreach (def->kinds, name, thing)
        visit(lint, thing);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_array_foreach (lists[i], index, thing)
            visit(lint, thing);
    visit(lint, def->player); // if it is one mover, and not a list
}

void scene_lint(const Scene *scene, void (*warn)(void *context, const char *text), void *context) {
    Lint lint = {scene, LAYERS_DEFAULT, DEFAULT_LAYER, 0, warn, context};
    visit_things(&lint, note_layer);
    visit_things(&lint, check_hits);
}

void scene_lint_level(const Scene *first, const Scene *level,
                      void (*warn)(void *context, const char *text), void *context) {
    static const char *const keys[] = {"player", "actions", "sight", "rewind"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_object_get(first->document.root, keys[i]) ||
            json_object_get(level->document.root, keys[i]))
            continue;
        char text[ERROR_MESSAGE_BYTES];
        snprintf(text, sizeof text,
                 "%.250s: it has no `%s`, and a level does not take that from %s", level->path,
                 keys[i], first->name);
        warn(context, text);
    }
}

static bool can_turn(const World *world, uint32_t mover) {
    BodyDef body = {.fixed = true};
    if (mover)
        world_get_mover(world, mover, &body);
    return body.spin && !body.fixed;
}

void scene_lint_motors(const SceneInstance *instance, void (*warn)(void *context, const char *text),
                       void *context) {
    const World *world = instance->world;
    for (LinkDef link = {0}; (link = world_link_after(world, link.tag.id)).tag.id;) {
        if (link.type != LINK_HINGE || !is_set(link.motor) || link.motor == 0 ||
            can_turn(world, link.a) || can_turn(world, link.b))
            continue;
        char text[ERROR_MESSAGE_BYTES];
        snprintf(text, sizeof text,
                 "%.250s: the motor of the hinge on mover %u can turn nothing; that takes a mover "
                 "that has `spin: true`, and is not `fixed`",
                 instance->scene->path, link.a);
        warn(context, text);
        return;
    }
}
