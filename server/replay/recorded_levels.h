// Which level a recorded room was in. Its scenery does not say, so this follows its journal.
#pragma once

#include "server/scene/scene.h"

typedef struct {
    const uint8_t *from; // a place in the file
    Name name;           // empty if the scene had no levels
    PicturePath background;
} RecordedLevel;

// Zero it to start. It stays empty if the scene cannot be read, which playback can do without.
typedef struct {
    LIST(RecordedLevel) changes;
    Scene *scene; // a reference to the latest
} RecordedLevels;

// Give it the recording's first record, and then each entry in turn.
void recorded_levels_start(RecordedLevels *levels, Reader room, uint32_t format);
void recorded_levels_take(RecordedLevels *levels, uint8_t kind, Reader body, uint32_t format);
void recorded_levels_free(RecordedLevels *levels);

// After the entries that lie before that place. Its texts are empty if it is not known.
RecordedLevel recorded_level_at(const RecordedLevels *levels, const uint8_t *place);
