// The data of the terminal view.
#pragma once

#include "base/clock.h"
#include "client/cli/cli.h"
#include "client/view/canvas.h"
#include "client/view/keys.h"
#include "client/view/scenery.h"
#include "proto/schema/command.h"
#include "proto/schema/keys.h"

// With more players than this, they are not named.
enum { CROWD = 16 };

// The requests of which one at a time is under way.
typedef enum {
    REQUEST_GEOMETRY,
    REQUEST_SUBJECT,
    REQUEST_PUSHES,
    REQUEST_PLAYERS,
    REQUEST_COUNT
} RequestKind;

typedef struct {
    Vec centre;
    double scale; // pixels to a metre
    bool fits;    // keep the whole world in view
    bool follows;
    double sight;  // m: the radius that it shows by itself, or 0 once the player has zoomed
    double reach;  // m: how far beyond the screen a link's other end has been found to lie
    Box requested; // of the daemon
} Camera;

typedef enum { HELD_UP, HELD_DOWN, HELD_RIGHT, HELD_LEFT, HELD_WIND, HELD_COUNT } HeldKey;

// Of any but the wind's.
static inline Vec held_direction(HeldKey key) {
    return (Vec){(key == HELD_RIGHT) - (key == HELD_LEFT), (key == HELD_UP) - (key == HELD_DOWN)};
}

typedef struct {
    bool keys_come_up; // the terminal reports releases
    Micros until[HELD_COUNT];
    uint32_t pressed; // a bit for each action whose key is down
    uint32_t taps;    // actions pressed since the last input, which may be up again already
    uint32_t sent;    // the buttons that were down in the last input
    Vec heading;      // of the last push
    uint32_t pushed;  // the mover that the keys are pushing
    Vec pointer;      // pixels
    bool has_pointer, pans, blows, drags, scrubs, fires;
    bool plays_after_scrub;
    uint32_t grabbed;
    Vec grip; // where it is held, in its own frame
} Controls;

enum { TRAIL_POINTS = 48, MAX_TRAILS = 256, NOTICES = 5 };

typedef struct {
    uint32_t id, count, teleports;
    Vec points[TRAIL_POINTS]; // a ring
} Trail;

typedef LIST(Trail) Trails;

typedef struct {
    char text[MAX_CHAT_BYTES + sizeof(Name) + 2];
    Micros until;
} Notice;

typedef enum { PROMPT_CLOSED, PROMPT_CHAT, PROMPT_RESET } PromptKind;

typedef struct {
    PromptKind kind;
    char text[MAX_CHAT_BYTES + 1];
} Prompt;

// The cells of one row that a label covers.
typedef struct {
    int row, left, right;
} Span;

typedef struct {
    Jostle *client;
    const JostleWorld *world; // this frame's; NULL before the first snapshot
    Micros now;
    bool quits, shows_help, shows_trails, hides_board, needs_welcome;

    Screen screen;
    Canvas canvas;
    Camera camera;
    Controls controls;
    uint32_t selected;
    Trails trails;
    double trail_time;
    LIST(Span) labels; // of this frame

    Scenery scenery, next_scenery;
    uint32_t geometry, joins, geometry_epoch; // of which `scenery` is
    int asked[REQUEST_COUNT];
    Micros next_ask, next_slow_ask;
    json_t *subject; // from `get`: the selected mover, or else our own
    json_t *pushes, *players;

    Notice notices[NOTICES];           // newest last
    char mistake[ERROR_MESSAGE_BYTES]; // in the scene or the rules, until it is mended
    uint32_t player, epoch;            // as last seen
    Prompt prompt;
    double bytes_a_second;
    uint64_t bytes_counted;
    Micros counted_at;
} Viewer;

static inline Vec mover_at(const JostleMover *mover) {
    return (Vec){mover->x, mover->y};
}

static inline Pose mover_pose_of(const JostleMover *mover) {
    return pose_of(mover_at(mover), mover->angle);
}

// A point of its own frame, in the world.
static inline Vec mover_point(const JostleMover *mover, Vec point) {
    Pose pose = mover_pose_of(mover);
    return pose_to_world(&pose, point);
}

// What the keys push: the selected mover, or else our own. 0 if there is neither.
static inline uint32_t viewer_subject(const Viewer *viewer) {
    return viewer->selected ? viewer->selected : viewer->world ? viewer->world->mover : 0;
}

// A fixed one too, since the rules may free it when it is pulled.
static inline bool viewer_may_push(const Viewer *viewer, const JostleMover *mover) {
    return mover->owner ? mover->owner == jostle_status(viewer->client)->player : mover->shared;
}

// Whether the pointer aims, and a click is the first action.
static inline bool viewer_aims(const Viewer *viewer) {
    return viewer->scenery.takes_aim && viewer->world && viewer->world->seat >= 0;
}

// The details of that mover, or NULL while they are on their way.
static inline json_t *viewer_subject_details(const Viewer *viewer) {
    return json_number_at(viewer->subject, "id") == viewer_subject(viewer) ? viewer->subject : NULL;
}
