// A scene file, and then its rules.
#include "tests/fuzz/fuzz.h"

static bool asks_for_many(json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    bool many = json_number_at(value, "count") > MOST_MOVERS;
    json_object_foreach (value, key, member)
        many |= asks_for_many(member);
    json_array_foreach (value, index, member)
        many |= asks_for_many(member);
    return many;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Reader in = reader_of(bytes, length), text;
    Error error;
    Scene *scene = next_piece(&in, &text)
                       ? scene_restore("fuzz.yaml", (const char *)text.at, reader_left(&text),
                                       (StoredRules){.text = in}, &error)
                       : NULL;
    if (scene && !asks_for_many(scene->document.root)) {
        Rig *rig = rig_create(NULL, (ServiceConfig){0}, &error);
        rig->reading_takes = 100; // so that rules which never end do so soon
        if (service_add_scene(rig->service, scene, &error))
            exercise(rig);
        rig_destroy(rig);
    }
    scene_release(scene);
    return 0;
}
