#include "client/view/controls.h"
#include "client/view/camera.h"
#include "client/view/notices.h"
#include "client/view/outline.h"
#include "client/view/prompt.h"
#include "client/view/requests.h"
#include "client/view/timeline.h"

// Most terminals report no key release, only repeats. So a first press must count as held until the
// repeats begin.
#define FIRST_PRESS_LASTS (520 * MILLISECOND)
#define REPEAT_LASTS (130 * MILLISECOND)
#define JUMP_LASTS (800 * MILLISECOND)

#define ZOOM_STEP 1.3
#define PICK_SLACK 1.5 // pixels

static Vec screen_middle(const Viewer *viewer) {
    return camera_to_pixels(viewer, viewer->camera.centre);
}

static HeldKey held_key(uint32_t code) {
    switch (code) {
    case 'w':
    case KEY_UP: return HELD_UP;
    case 's':
    case KEY_DOWN: return HELD_DOWN;
    case 'd':
    case KEY_RIGHT: return HELD_RIGHT;
    case 'a':
    case KEY_LEFT: return HELD_LEFT;
    case 'b': return HELD_WIND;
    default: return HELD_COUNT;
    }
}

static bool walks(const Viewer *viewer) {
    json_t *control = json_object_get(viewer_subject_details(viewer), "control");
    return strcmp(json_text_at(control, "type"), "walker") == 0;
}

static void hold_key(Viewer *viewer, HeldKey key) {
    Controls *controls = &viewer->controls;
    bool is_repeat = controls->until[key] > viewer->now;
    if (controls->keys_come_up) {
        controls->until[key] = FOREVER;
        return;
    }
    controls->until[key] = viewer->now + (is_repeat ? REPEAT_LASTS : FIRST_PRESS_LASTS);
    if (key != HELD_WIND)
        controls->until[key ^ 1] = 0;
    // A jump ends the repeats of the key that was running, which must last until it lands.
    for (HeldKey side = HELD_RIGHT; key == HELD_UP && walks(viewer) && side <= HELD_LEFT; side++)
        if (controls->until[side] > viewer->now)
            controls->until[side] = viewer->now + JUMP_LASTS;
}

static void select_next(Viewer *viewer) {
    const JostleMover *mover;
    for (size_t i = 0; (mover = jostle_mover(viewer->client, i)); i++)
        if (mover->id > viewer->selected && box_contains(camera_shown(viewer), mover_at(mover)))
            break;
    viewer->selected = mover ? mover->id : 0;
}

static void spawn(Viewer *viewer) {
    const Controls *controls = &viewer->controls;
    Vec at = box_nearest((Box){.high = viewer->scenery.size},
                         camera_to_metres(viewer, controls->has_pointer ? controls->pointer
                                                                        : screen_middle(viewer)));
    double radius = clamp(round(200 / viewer->camera.scale) / 100, MIN_RADIUS, MAX_RADIUS);
    requests_send(viewer,
                  json_pack("{ss so sf sf}", "op", "spawn", "at", json_of_vec(at), "radius", radius,
                            "mass", clamp(2 * radius * radius, MIN_MASS, MAX_MASS)));
}

static void send_op(Viewer *viewer, const char *op) {
    requests_send(viewer, json_pack("{ss}", "op", op));
}

static uint32_t action_of_key(uint32_t code) {
    return code == ' ' ? 0 : code - '1';
}

// Returns whether the game has so many. Without releases, each press or repeat is a tap.
static bool act(Viewer *viewer, uint32_t index) {
    if (index >= MAX_ACTIONS || index >= json_array_size(viewer->scenery.actions))
        return false;
    viewer->controls.taps |= 1U << index;
    viewer->controls.pressed |= (uint32_t)viewer->controls.keys_come_up << index;
    return true;
}

static void pan_by_key(Viewer *viewer, HeldKey key) {
    Vec way = held_direction(key);
    camera_pan(viewer, vec_scale((Vec){way.x, -way.y}, viewer->screen.rows / 4.0));
}

// The keys are for typing from now on, so their releases would never be seen.
static void open_prompt(Viewer *viewer, PromptKind kind) {
    controls_let_go(viewer);
    prompt_open(viewer, kind);
}

// A terminal may report the unshifted key, hence / for ? and = for +.
static void take_command_key(Viewer *viewer, uint32_t code) {
    bool paused = viewer->world && viewer->world->paused;
    switch (code) {
    case 'q': viewer->quits = true; break;
    case '?':
    case '/': viewer->shows_help ^= true; break;
    case KEY_ESCAPE:
        viewer->selected = viewer->shows_help ? viewer->selected : 0;
        viewer->shows_help = false;
        viewer->mistake[0] = '\0';
        break;
    case '\t': select_next(viewer); break;
    case 'm': viewer->selected = viewer->world ? viewer->world->mover : 0; break;
    case '+':
    case '=': camera_zoom(viewer, ZOOM_STEP, screen_middle(viewer)); break;
    case '-': camera_zoom(viewer, 1 / ZOOM_STEP, screen_middle(viewer)); break;
    case '0':
        viewer->camera.sight = 0;
        viewer->camera.fits = true;
        viewer->camera.follows = false;
        break;
    case 'f':
        viewer->camera.follows ^= true;
        if (viewer->camera.fits)
            camera_zoom(viewer, 2, screen_middle(viewer));
        viewer->camera.sight = viewer->camera.follows ? viewer->scenery.follow : 0;
        break;
    case 'h': pan_by_key(viewer, HELD_LEFT); break;
    case 'j': pan_by_key(viewer, HELD_DOWN); break;
    case 'k': pan_by_key(viewer, HELD_UP); break;
    case 'l': pan_by_key(viewer, HELD_RIGHT); break;
    case 'g': viewer->hides_board ^= true; break;
    case 't': viewer->shows_trails ^= true; break;
    case 'n': spawn(viewer); break;
    case ' ':
    case 'p': send_op(viewer, paused ? "resume" : "pause"); break;
    case '.': send_op(viewer, paused ? "step" : "pause"); break;
    case 'r': open_prompt(viewer, PROMPT_RESET); break;
    case KEY_ENTER: open_prompt(viewer, PROMPT_CHAT); break;
    default: break;
    }
}

static void take_key(Viewer *viewer, InputEvent input) {
    HeldKey key = held_key(input.code);
    if (input.control)
        return;
    if (input.shift && input.code >= KEY_UP && key < HELD_WIND)
        pan_by_key(viewer, key);
    else if (timeline_take_key(viewer, input.code) || act(viewer, action_of_key(input.code)))
        return;
    else if (key != HELD_COUNT)
        hold_key(viewer, key);
    else
        take_command_key(viewer, input.code);
}

static const JostleMover *pick(const Viewer *viewer, Vec pixels) {
    const JostleMover *best = NULL, *mover;
    double least = PICK_SLACK;
    for (size_t i = 0; (mover = jostle_mover(viewer->client, i)); i++) {
        double outside =
            outline_gap(mover, camera_to_metres(viewer, pixels)) * viewer->camera.scale;
        if (outside < least) {
            least = outside;
            best = mover;
        }
    }
    return best;
}

static void drop_grabbed(Viewer *viewer) {
    if (viewer->controls.grabbed)
        jostle_let_go(viewer->client, viewer->controls.grabbed);
    viewer->controls.grabbed = 0;
    viewer->controls.drags = false;
}

static void take_press(Viewer *viewer, uint32_t button) {
    Controls *controls = &viewer->controls;
    if (button == WHEEL_UP || button == WHEEL_DOWN)
        camera_zoom(viewer, button == WHEEL_UP ? ZOOM_STEP : 1 / ZOOM_STEP, controls->pointer);
    controls->blows |= button == BUTTON_RIGHT;
    controls->pans |= button == BUTTON_MIDDLE;
    if (button != BUTTON_LEFT)
        return;
    if (viewer_aims(viewer)) {
        controls->fires = true;
        controls->taps |= 1;
        return;
    }
    const JostleMover *mover = pick(viewer, controls->pointer);
    drop_grabbed(viewer);
    viewer->selected = mover ? mover->id : 0;
    controls->grabbed = mover && viewer_may_push(viewer, mover) ? mover->id : 0;
    controls->pans = !mover;
    if (mover) {
        Pose pose = mover_pose_of(mover);
        controls->grip = vec_limit(pose_to_own(&pose, camera_to_metres(viewer, controls->pointer)),
                                   mover->radius);
    }
}

static void take_mouse(Viewer *viewer, InputEvent input) {
    if (timeline_take_mouse(viewer, input))
        return;
    Controls *controls = &viewer->controls;
    Vec before = controls->pointer;
    controls->pointer = (Vec){input.column + 0.5, 2 * input.row + 1};
    controls->has_pointer = true;
    if (input.kind == INPUT_PRESS) {
        take_press(viewer, input.code);
    } else if (input.kind == INPUT_DRAG) {
        controls->drags = controls->grabbed;
        if (controls->pans)
            camera_pan(viewer, vec_sub(before, controls->pointer));
    } else if (input.code == BUTTON_RIGHT) {
        controls->blows = false;
    } else {
        controls->pans = controls->fires = false;
        drop_grabbed(viewer);
    }
}

void controls_let_go(Viewer *viewer) {
    Controls *controls = &viewer->controls;
    memset(controls->until, 0, sizeof controls->until);
    controls->pressed = 0;
    controls->pans = controls->blows = controls->fires = false;
    drop_grabbed(viewer);
}

void controls_take(Viewer *viewer, InputEvent input) {
    bool starts_wind = input.kind == INPUT_PRESS
                           ? input.code == BUTTON_RIGHT
                           : input.kind == INPUT_KEY_DOWN && input.code == 'b';
    if (starts_wind && viewer->scenery.max_blow == 0 &&
        viewer->notices[NOTICES - 1].until < viewer->now)
        notice_show(viewer, "this scene lets no player blow: its max_blow is 0");
    switch (input.kind) {
    case INPUT_NONE: break;
    case INPUT_KEY_DOWN: take_key(viewer, input); break;
    case INPUT_KEY_UP:
        if (held_key(input.code) != HELD_COUNT)
            viewer->controls.until[held_key(input.code)] = 0;
        if (action_of_key(input.code) < MAX_ACTIONS)
            viewer->controls.pressed &= ~(1U << action_of_key(input.code));
        viewer->controls.keys_come_up = true;
        break;
    case INPUT_KEY_UP_SUPPORTED: viewer->controls.keys_come_up = true; break;
    case INPUT_FOCUS_LOST: controls_let_go(viewer); break;
    default: take_mouse(viewer, input); break;
    }
}
