#include "client/lib/looks.h"

#include "base/text.h"
#include "proto/schema/keys.h"

// A Look, read once for all the movers that share it.
typedef struct {
    JostleMover mover;
    Name name, label, kind;
    PicturePath sprite;
    char json[];
} ParsedLook;

const JostleMover *look_read(Look *look) {
    if (look->parsed)
        return look->parsed;
    json_t *object = json_loadb(look->text, look->length, 0, NULL);
    Buffer json = {0};
    if (json_is_object(object))
        json_write(&json, object);
    else
        buffer_add_text(&json, "{}");
    ParsedLook *parsed = look->parsed = memory_zeroed(1, sizeof *parsed + json.count + 1);
    memcpy(parsed->json, json.items, json.count);
    text_copy(parsed->name, sizeof parsed->name, json_text_at(object, "name"));
    text_copy(parsed->label, sizeof parsed->label, json_text_at(object, "label"));
    text_copy(parsed->kind, sizeof parsed->kind, json_text_at(object, "kind"));
    text_copy(parsed->sprite, sizeof parsed->sprite, json_text_at(object, "sprite"));
    uint32_t color = 0;
    parsed->mover = (JostleMover){
        .name = parsed->name,
        .label = parsed->label,
        .kind = parsed->kind,
        .color = color_parse(json_text_at(object, "color"), &color) ? (int32_t)color : -1,
        .owner = (uint32_t)clamp(json_number_at(object, "owner"), 0, UINT32_MAX),
        .shared = !json_is_false(json_object_get(object, "shared")),
        .fixed = json_is_true(json_object_get(object, "fixed")),
        .sensor = json_is_true(json_object_get(object, "sensor")),
        .json = parsed->json,
        .shape_scale = 1,
        .sprite = parsed->sprite,
    };
    list_free(&json);
    json_decref(object);
    return &parsed->mover;
}
