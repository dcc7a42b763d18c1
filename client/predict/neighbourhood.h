// Chooses the movers to simulate: the player's own, those that they may soon touch, and whatever
// those rest on or are linked to.
#pragma once

#include "client/predict/input_log.h"
#include "client/predict/model.h"

typedef enum {
    ROLE_NONE,
    ROLE_SCAFFOLD, // on the rim of a crowd, and fixed, so that those within can lean on it
    ROLE_EXTRA,    // simulated, but drawn as the others are
    ROLE_NEAR,
    ROLE_OWN,
} PredictionRole;

// Its pointers last until the model next changes.
typedef struct {
    uint32_t id;
    PredictionRole role;
    const Sample *sample;
    const Traits *traits;
    Vec at, velocity;
    double radius;
    double gap;     // from the nearest of the player's own, in units of that one's reach
    bool is_needed; // it attracts, or is linked to one that is near, so no crowd pushes it out
    bool is_adrift; // it is linked to a mover that is out of view
} Neighbour;

typedef LIST(Neighbour) Neighbours;

typedef struct {
    const InputLog *inputs;
    const IndexList *shown; // those that are drawn ahead now, in rising order
    double lead;            // s
    double now;
} Occasion;

// Replaces `chosen`, in the order of ids, and asks for the traits that it lacks.
void neighbourhood_choose(Model *model, const Occasion *occasion, Neighbours *chosen);
