// The data of links, and of the substeps in which they are solved.
//
// A link is a few rows, each of which acts on one coordinate of its two ends. A linkage is all the
// links that free movers join together, and its rows are solved at once.
#pragma once

#include "physics/grid.h"
#include "physics/interned.h"
#include "physics/joint_batch.h"
#include "physics/sparse.h"
#include "physics/world.h"

typedef struct {
    uint32_t id;
    uint32_t ends[2];            // the ids of its movers, as `a` and `b` in a LinkDef
    uint32_t a, b;               // their positions
    uint32_t next[2];            // of each end's mover, as Rigid.last_link
    float forces[MAX_LINK_ROWS]; // of its rows in the latest kick, for warm starting
    const LinkDef *def;          // interned, and so without those three ids
    Vec total;                   // the impulse on `a` in the latest tick
    double torque_a, torque_b;   // the angular impulses on its ends
    double debt;                 // of a linkage's first link: energy still to be taken, or given
    double elastic, slack;       // of a mesh's first link: those of its account
    double breaking_force;       // not 0 once it has broken in this tick
    bool is_settling;            // an edit may have left it far from satisfied
    bool is_removed;             // it stays in the list until that is compacted
} Link;

static inline LinkDef link_definition(const Link *link) {
    LinkDef def = *link->def;
    def.tag.id = link->id;
    def.a = link->ends[0];
    def.b = link->ends[1];
    return def;
}

// Of the point on a against that on b. The slider's two turn with b.
typedef enum {
    COORDINATE_DISTANCE,
    COORDINATE_X,
    COORDINATE_Y,
    COORDINATE_ALONG,
    COORDINATE_ACROSS,
    COORDINATE_ANGLE
} Coordinate;

typedef enum { ROW_RIGID, ROW_LIMIT, ROW_MOTOR, ROW_SPRING } RowKind;

// A coordinate's speed is direction · (va − vb) + lever_a ωa − lever_b ωb.
typedef struct {
    Vec direction;
    double lever_a, lever_b;
} Jacobian;

typedef struct {
    uint32_t link, slot; // its link's position, and its place among that one's forces
    Coordinate coordinate;
    RowKind kind;
    uint32_t a, b; // bodies

    Jacobian jacobian;
    double position;   // of the coordinate, less the rest length
    float arms[2];     // from the centre of each end to its point
    double response;   // the speed that a unit impulse gives it
    double compliance; // a trace of softness, which keeps the system solvable

    // The impulse λ is found within its bounds, so that speed + softness × λ = target.
    double target, softness, low, high, impulse;
    double curve;    // what the curve of the motion adds to the mean speed over a substep
    double elastic;  // the impulse of a spring's stiffness in each half of the substep
    double damping;  // a spring's, in this kick
    double kept;     // the kick's impulse, while another problem is solved
    double factored; // the softness in the matrix, or −1 if the row is left out of it
    bool is_free;    // not held at a bound
    bool is_on_hub[2];
} Row;

// All the rows on one mover couple with each other, which on a hub with many links would fill the
// matrix. So the three parts of a hub's velocity are unknowns too, which come after the rows.
typedef enum { HUB_X, HUB_Y, HUB_OMEGA, HUB_PARTS } HubPart;

typedef struct {
    uint32_t row, end; // the hub is at that end of that row of the linkage
    HubPart part;
} HubUnknown;

typedef LIST(HubUnknown) HubUnknowns;

typedef struct {
    uint32_t first_link, link_count; // in Links.order
    uint32_t first_row, row_count;
    bool has_loop;
    bool is_planned; // it has its rows and its matrix, or is known to be a mesh
    bool is_mesh;    // it is too costly to factor, and has no rows
    Sparse matrix;
    HubUnknowns hubs;

    // In this tick. Its free movers come together in the solver; there are none if it sleeps.
    uint32_t first_body, body_count;
    double mass;
    bool keeps_account; // it is iterated as a mesh, and not as a stout linkage
    bool can_break, is_settling;
    bool is_plain;    // in this kick all its rows are rigid, and free
    bool is_wild;     // the latest solve asked for great speeds
    bool is_factored; // the matrix has the present Jacobians and masses
} Linkage;

typedef struct {
    LIST(Link) list;
    Interner defs;
    IndexList ring; // for each mover, the next in a circular list of those linked together
    bool stale;     // the movers' positions must be found again

    LIST(Linkage) linkages;
    IndexList order; // the links' positions, by linkage
    LIST(Row) rows;
    PairList exempt;   // the ids of the movers that do not collide, in rising order
    bool restructured; // these must be made again

    IndexList awake;      // linkages, in this tick: those that are factored,
    IndexList iterated;   // and those that are solved with the contacts
    bool has_broken;      // in this tick
    LIST(LinkDef) broken; // in the latest tick
} Links;

#define NO_LINKAGE UINT32_MAX

// A body of the solver, in the double precision that links need.
typedef struct {
    Pose pose, ahead; // at the start of the substep, and where its velocity takes it by the end
    Twist start;      // the velocity at the start of the substep
    Twist shift;      // moves it in this substep to mend its links, and is no velocity
    double inverse_mass, inverse_inertia; // less than its own under a tension that would shake it
    double linear_stiffness, angular_stiffness;     // that the tension gives it
    double next_inverse_mass, next_inverse_inertia; // what those ask for
    double first_omega;                             // at the start of the tick
    bool is_halted;                                 // for this substep
    Vec origin;                                     // where it began the tick
    double reach;                                   // how far from there the broad phase has looked
    Vec capped; // the velocity that max_speed has taken in this tick
    uint32_t linkage;
    uint32_t island; // 0 for a fixed body
} SubstepBody;

// What is conserved, summed over an island.
typedef struct {
    double mass, kinetic, elastic;
    Vec first_moment, momentum; // moments are about the island's origin
    double second_moment, angular_momentum;
} Totals;

// The bodies that links and lasting contacts join together.
typedef struct {
    Vec origin;
    Totals before, after; // the substep
    double work;          // done on it in the substep, at most
    Vec impulse;          // given to it in the substep
    double angular_impulse;
    Link *debtor;

    // Its correction: each velocity becomes new_bulk + scale × (velocity − bulk).
    Twist bulk, new_bulk;
    double scale;

    bool is_anchored; // a link ties it to something fixed
    bool is_grounded; // it rests on something fixed, or the medium resists it
    bool is_driven;   // by a fixed mover in motion or an iterated link, whose work is not counted
    bool has_contacts;
    double slack; // of a mesh: what the stretch of its rigid links may have taken, or may give back

    // In this substep
    bool is_lossy;    // it may lose energy
    bool is_weighted; // a body was made heavier
    bool is_struck;   // its momentum has changed by more than `impulse`
} Island;

typedef struct {
    LIST(SubstepBody) bodies; // as the solver numbers them
    LIST(Twist) velocities, scratch;
    LIST(double) unknowns;
    LIST(Vec) loads; // for each link: its `total`, with the kick that is being solved
    LIST(Island) islands;
    IndexList roots;
    double start;   // of this substep, as a share of the tick
    double seconds; // its length
} Substeps;

// The accounts of the iterated linkages.
typedef struct {
    LIST(Island) islands; // the first is of the bodies that are in none
    IndexList of_bodies;
} MeshAccounts;
