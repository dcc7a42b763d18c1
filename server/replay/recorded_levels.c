#include "server/replay/recorded_levels.h"

#include "base/text.h"
#include "server/room/journal.h"
#include "server/scene/instance_image.h"

// As in a room, a level that the scene does not list gives way to the first.
static void enter(RecordedLevels *levels, const uint8_t *from, const char *name) {
    const Scene *level = scene_level(levels->scene, name);
    level = level ? level : levels->scene;
    RecordedLevel change = {.from = from};
    if (levels->scene->levels.count)
        text_copy(change.name, sizeof change.name, level->name);
    text_copy(change.background, sizeof change.background, level->def.background);
    list_push(&levels->changes, change);
}

void recorded_levels_start(RecordedLevels *levels, Reader room, uint32_t format) {
    read_sized(&room);
    levels->scene = scene_read(&room, format);
    Name name = "";
    if (format >= 3)
        read_sized_text(&room, name, sizeof name);
    if (levels->scene)
        enter(levels, room.at, name);
}

static void take_command(RecordedLevels *levels, Reader body) {
    static const char op[] = "\"op\":\"reset\"";
    // The rules may give thousands of commands a second, so most are not even parsed.
    if (!memmem(body.at, reader_left(&body), op, strlen(op)))
        return;
    json_t *message = json_loadb((const char *)body.at, reader_left(&body), 0, NULL);
    Command command;
    if (command_parse(message, &command, &(Error){0}) && command.op == OP_RESET && *command.scene)
        enter(levels, body.at, command.scene);
    command_free(&command);
    json_decref(message);
}

static void take_restore(RecordedLevels *levels, Reader body) {
    const uint8_t *from = body.at;
    Name name;
    read_sized(&body); // the private state
    read_sized_text(&body, name, sizeof name);
    enter(levels, from, name);
}

static void take_scene(RecordedLevels *levels, Reader body, uint32_t format) {
    const uint8_t *from = body.at;
    Scene *scene = scene_read(&body, format);
    if (!scene)
        return;
    scene_release(levels->scene);
    levels->scene = scene;
    enter(levels, from, levels->changes.items[levels->changes.count - 1].name);
}

void recorded_levels_take(RecordedLevels *levels, uint8_t kind, Reader body, uint32_t format) {
    if (!levels->scene)
        return;
    if (kind == ENTRY_COMMAND)
        take_command(levels, body);
    else if (kind == ENTRY_RESTORE)
        take_restore(levels, body);
    else if (kind == ENTRY_SCENE)
        take_scene(levels, body, format);
}

void recorded_levels_free(RecordedLevels *levels) {
    scene_release(levels->scene);
    list_free(&levels->changes);
}

RecordedLevel recorded_level_at(const RecordedLevels *levels, const uint8_t *place) {
    uint32_t count = levels->changes.count;
    while (count && levels->changes.items[count - 1].from >= place)
        count--;
    return count ? levels->changes.items[count - 1] : (RecordedLevel){0};
}
