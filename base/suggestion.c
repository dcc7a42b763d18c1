#include "base/suggestion.h"

#include <stdio.h>

#include "base/memory.h"

enum { LONGEST_WORD = 32 };

typedef char Folded[LONGEST_WORD + 1];

// Each row has one of our words, and what Box2D, Rapier, Matter.js, Unity, Godot, Colyseus and
// others call it, in lower case and without separators. A synonym may stand in several rows, since
// only the words that are valid in that place are offered.
static const struct {
    const char *ours, *theirs;
} synonyms[] = {
    {"at", " position pos translation location center centre origin x y "},
    {"velocity", " vel v vx vy linvel linearvelocity "},
    {"bounce", " restitution elasticity bounciness bouncy "},
    {"mass", " weight density m "},
    {"radius", " r size diameter scale "},
    {"damping", " lineardamping lineardamp frictionair airfriction drag "},
    {"drag", " airresistance frictionair damping "},
    {"floor", " friction "},
    {"floor_static", " staticfriction frictionstatic "},
    {"fixed", " static isstatic kinematic iskinematic immovable frozen "},
    {"sensor", " issensor trigger istrigger ghost "},
    {"angle", " rotation orientation heading "},
    {"omega", " angvel angularvelocity "},
    {"spin", " fixedrotation lockrotation lockrotations freezerotation "},
    {"max_speed", " maxvelocity "},
    {"layer", " category categorybits collisionlayer group "},
    {"hits", " mask maskbits collisionmask collideswith collisionfilter filter "},
    {"color", " colour fill tint "},
    {"data", " userdata meta metadata message text payload "},
    {"text", " data message "},
    {"name", " id username nickname "},
    {"kind", " type class prefab template "},
    {"count", " number amount n "},
    {"size", " width height bounds dimensions world "},
    {"rate", " hz fps tickrate timestep dt "},
    {"snapshot_rate", " patchrate sendrate "},
    {"max_players", " maxclients seats "},
    {"movers", " bodies objects entities balls particles "},
    {"mover", " body object entity target id "},
    {"walls", " obstacles colliders "},
    {"zones", " areas regions triggers "},
    {"links", " joints constraints "},
    {"rules", " script lua "},
    {"about", " description title "},
    {"points", " vertices verts polygon line path "},
    {"box", " rect rectangle aabb "},
    {"a", " bodya body1 from "},
    {"b", " bodyb body2 to anchor "},
    {"shape", " collider fixture fixtures geometry box capsule points "},
    {"inertia", " momentofinertia moment "},
    {"lifetime", " ttl lifespan "},
    {"limits", " limit lowerangle upperangle range "},
    {"motor", " motorspeed "},
    {"strength", " maxmotortorque maxmotorforce "},
    {"breaks_at", " breakforce "},
    {"collide", " collideconnected "},
    {"point_a", " localanchora anchora "},
    {"point_b", " localanchorb anchorb "},
    {"length", " restlength distance "},
    {"for", " duration seconds time "},
    {"spawn", " add create "},
    {"remove", " delete destroy "},
    {"push", " force applyforce addforce "},
    {"impulse", " applyimpulse "},
    {"query", " raycast "},
    {"evict", " kick "},
    {"on_start", " oncreate oninit onload onready onreset "},
    {"on_tick", " onupdate onstep onframe "},
    {"on_contact", " oncollision oncollide onhit ontouch oncollisionenter "},
    {"on_message", " onsay onaction "},
    {"on_join", " onconnect onplayerjoin "},
    {"on_leave", " ondisconnect onplayerleave "},
};

// In lower case and without _ and -, so that maxSpeed and max_speed are one word.
static const char *fold(const char *word, Folded folded) {
    size_t length = 0;
    for (; *word && length < LONGEST_WORD; word++)
        if (*word != '_' && *word != '-')
            folded[length++] = (char)(*word >= 'A' && *word <= 'Z' ? *word + ('a' - 'A') : *word);
    folded[length] = '\0';
    return folded;
}

static bool is_synonym(const char *typed, const char *word) {
    char spaced[sizeof(Folded) + 2];
    snprintf(spaced, sizeof spaced, " %s ", typed);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(synonyms[i].ours, word) == 0)
            return strstr(synonyms[i].theirs, spaced);
    return false;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Optimal string alignment: an edit adds, drops or changes a letter, or swaps two neighbours.
static size_t edit_distance(const char *a, const char *b) {
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1], rows = strlen(a), columns = strlen(b);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t best = smaller(edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                                  1 + smaller(edits[i - 1][j], edits[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

// Ranks a word, with the likeliest lowest: the same word, a synonym, a typo, and then an
// abbreviation. It is SIZE_MAX for a word that is not near.
static size_t distance_to(const char *typed, const char *word) {
    Folded a, b;
    size_t edits = edit_distance(fold(typed, a), fold(word, b)),
           shorter = smaller(strlen(a), strlen(b));
    if (edits == 0)
        return 0;
    if (is_synonym(a, word))
        return 1;
    if (edits <= (shorter + 1) / 4)
        return 2 * edits + (*a != *b);
    return shorter >= 3 && strncmp(a, b, shorter) == 0 ? (size_t)LONGEST_WORD + edits : SIZE_MAX;
}

void suggestion_offer(Suggestion *suggestion, const char *word) {
    size_t distance = distance_to(suggestion->typed, word), used = strlen(suggestion->known);
    if (distance != SIZE_MAX && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = word;
        suggestion->distance = distance;
    }
    const char *prefix = suggestion->prefix ? suggestion->prefix : "";
    suggestion->is_cut |= used + 2 + strlen(prefix) + strlen(word) >= sizeof suggestion->known;
    if (!suggestion->is_cut)
        snprintf(suggestion->known + used, sizeof suggestion->known - used, "%s%s%s",
                 used ? ", " : "", prefix, word);
}

const char *suggestion_advice(Suggestion *suggestion) {
    char *advice = suggestion->advice;
    const char *prefix = suggestion->prefix;
    if (suggestion->nearest)
        snprintf(advice, sizeof suggestion->advice, "did you mean %s%s%s?", prefix ? prefix : "\"",
                 suggestion->nearest, prefix ? "" : "\"");
    else
        snprintf(advice, sizeof suggestion->advice, "expected one of %s%s", suggestion->known,
                 suggestion->is_cut ? ", ..." : "");
    return advice;
}
