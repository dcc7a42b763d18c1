#include "proto/schema/command.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "proto/schema/matches.h"

#define ADMIN_CHANGE (OP_ADMIN | OP_CHANGES)
#define ACCOUNT_CHANGE (ADMIN_CHANGE | OP_ACCOUNT)
#define GEOMETRY "wall? zone? link?"

// clang-format off
const OpInfo op_table[OP_COUNT] = {
    [OP_HELLO]    = {"hello", "", 0, "Show the daemon's release, ops and limits", ""},
    [OP_GET]      = {"get", "mover? after? link?", 0,
                     "List the movers, or show a mover or a link with its forces", "boulder"},
    [OP_GEOMETRY] = {"geometry", "after? since?", 0, "Show the medium, walls, zones and links", ""},
    [OP_PLAYERS]  = {"players", "role? after?", 0, "List the players", ""},
    [OP_PUSHES]   = {"pushes", "box?", 0, "List who is pushing what", ""},
    [OP_QUERY]    = {"query", "after? tick? player?", OP_OPEN_KEYS,
                     "Cast a ray, or find the movers in a shape", "circle=50,30,10"},
    [OP_ROOMS]    = {"rooms", "", 0, "List the open rooms", ""},
    [OP_NODES]    = {"nodes", "", 0, "List the daemons of the cluster", ""},
    [OP_STATS]    = {"stats", "histogram?", 0, "Show the daemon's counters and timings", ""},
    [OP_BOARD]    = {"board", "board limit? identity?", OP_ACCOUNT,
                     "Show the best scores on a board", "wins --limit 20"},
    [OP_PUSH]     = {"push", "mover? force? for? point? torque? tick?", OP_CHANGES,
                     "Hold a force on a mover", "boulder 400@30 --for 3"},
    [OP_PULL]     = {"pull", "mover? to for? point? tick?", OP_CHANGES,
                     "Draw a mover to a point", "boulder 30,20 --for 2"},
    [OP_BLOW]     = {"blow", "force for? tick?", OP_CHANGES,
                     "Hold a wind on every mover", "5,0 --for 2"},
    [OP_INPUT]    = {"input", "buttons? aim? seen? tick?", OP_CHANGES | OP_STREAMED,
                     "Hold buttons, and aim", ""},
    [OP_JOIN]     = {"join", "name? role? format? rate? view? events? resume? forecast? shapes? "
                             "scene? private? code? params? data? identity?",
                     OP_CHANGES | OP_STREAMED, "Take a seat and receive snapshots", ""},
    [OP_ACK]      = {"ack", "n", OP_STREAMED, "Confirm the newest snapshot", ""},
    [OP_VIEW]     = {"view", "box? follow? radius?", OP_STREAMED, "Limit snapshots to an area", ""},
    [OP_SAY]      = {"say", "data", OP_CHANGES | OP_STREAMED, "Send a player's message", ""},
    [OP_CHAT]     = {"chat", "text", OP_CHANGES | OP_STREAMED, "Talk to the whole room", ""},
    [OP_RENAME]   = {"rename", "name", OP_CHANGES | OP_STREAMED, "Change your own name", ""},
    [OP_LEAVE]    = {"leave", "", OP_CHANGES | OP_STREAMED, "Give up the seat", ""},
    [OP_SPAWN]    = {"spawn", GEOMETRY, ADMIN_CHANGE | OP_OPEN_KEYS,
                     "Add movers, a wall, a zone or a link", "name=ball at=20,20 radius=2"},
    [OP_REMOVE]   = {"remove", "mover? " GEOMETRY, ADMIN_CHANGE,
                     "Remove a mover, a wall, a zone or a link", "boulder"},
    [OP_SET]      = {"set", "mover? " GEOMETRY, ADMIN_CHANGE | OP_OPEN_KEYS,
                     "Change a mover, the geometry or the medium", "boulder mass=40"},
    [OP_IMPULSE]  = {"impulse", "mover impulse point?", ADMIN_CHANGE,
                     "Strike a mover, in newton-seconds", "boulder 500@90"},
    [OP_RELEASE]  = {"release", "mover?", ADMIN_CHANGE,
                     "End every held force, or those on one mover", "boulder"},
    [OP_TELL]     = {"tell", "data player?", ADMIN_CHANGE,
                     "Send a message to the players", "'Two minutes left'"},
    [OP_STATE]    = {"state", "key value to?", ADMIN_CHANGE,
                     "Set a key of the room's shared state", "phase warmup"},
    [OP_TIMER]    = {"timer", "name delay? every? data?", ADMIN_CHANGE,
                     "Set a timer for the rules, or cancel one", "serve --delay 3"},
    [OP_PAUSE]    = {"pause", "", ADMIN_CHANGE, "Stop the room's clock", ""},
    [OP_RESUME]   = {"resume", "", ADMIN_CHANGE, "Start the room's clock again", ""},
    [OP_STEP]     = {"step", "ticks? before? every? movers? events?", ADMIN_CHANGE,
                     "Run a paused room for some ticks", "60 --every 10"},
    [OP_RESET]    = {"reset", "scene? clear? seed?", ADMIN_CHANGE,
                     "Rebuild the scene, or go to a level; the players stay", ""},
    [OP_SAVE]     = {"save", "name", ADMIN_CHANGE, "Keep the room as it is, in memory", "here"},
    [OP_RESTORE]  = {"restore", "name", ADMIN_CHANGE, "Go back to what was saved", "here"},
    [OP_RELOAD]   = {"reload", "", ADMIN_CHANGE, "Read the room's scene and rules again", ""},
    [OP_OPEN]     = {"open", "room scene? seed? params?", ADMIN_CHANGE,
                     "Open another room", "second gas"},
    [OP_CLOSE]    = {"close", "room", ADMIN_CHANGE, "Close a room", "second"},
    [OP_DRAIN]    = {"drain", "", ADMIN_CHANGE, "Move every room to the other daemons", ""},
    [OP_EVICT]    = {"evict", "player", ADMIN_CHANGE, "Take a player's seat away", "1"},
    [OP_LOCK]     = {"lock", "", ADMIN_CHANGE, "Refuse new players", ""},
    [OP_UNLOCK]   = {"unlock", "", ADMIN_CHANGE, "Take new players again", ""},
    [OP_TEAM]     = {"team", "player team", ADMIN_CHANGE, "Put a player in a team", "1 red"},
    [OP_PROFILE]  = {"profile", "player? user? key? value?", ACCOUNT_CHANGE,
                     "Show a user's profile, or set a key of it", "--user ada level 3"},
    [OP_TALLY]    = {"tally", "board player? user? add", ACCOUNT_CHANGE,
                     "Add to a user's score on a board", "wins --user ada 1"},
    [OP_BAN]      = {"ban", "player? user?", ACCOUNT_CHANGE,
                     "Evict a user, and keep them out", "--user mallory"},
    [OP_UNBAN]    = {"unban", "player? user?", ACCOUNT_CHANGE,
                     "Let a banned user in again", "--user mallory"},
    [OP_SEEK]     = {"seek", "tick", ADMIN_CHANGE, "Go to a tick of a replay", "600"},
    [OP_SPEED]    = {"speed", "speed", ADMIN_CHANGE, "Play a replay faster or slower", "0.5"},
};

const char *const event_names[EVENT_KIND_COUNT + 1] = {
    "join", "leave", "enter", "exit", "lost", "message", "contact", "start", "timer", "error",
    "chat", "rename", "away", "back", "mended", "expired", "break", "input", "team",
    "separate", NULL};
const char *const role_names[] = {"player", "spectator", NULL};
static const char *const format_names[] = {"json", "binary", NULL};

static bool read_view(const Field *field, json_t *value, void *to, Layers *layers, Error *error);
static bool read_long_text(const Field *field, json_t *value, void *to, Layers *layers,
                           Error *error);
static const FieldType type_long_text = {read_long_text, NULL, "text", false};
static const FieldType type_view = {read_view, NULL, "a box, or follow and radius", false};

#define AT(member) .offset = offsetof(Command, member)
static const Field common_fields[] = {
    {"room",     &type_text, AT(room), .max = MAX_NAME_BYTES},
    {"token",    &type_long_text, AT(token), .max = MAX_SECRET_BYTES},
    {"password", &type_long_text, AT(password), .max = MAX_SECRET_BYTES},
    {"as",       &type_text, AT(as), .max = MAX_NAME_BYTES},
    {"ref",      &type_any,  AT(ref), .max = MAX_REF_BYTES, .flags = FIELD_NULLABLE},
};

// The command line takes a field that has `help` as an option, and any other as a bare word.
static const Field own_fields[] = {
    {"mover",   &type_ref,     AT(mover)},
    {"player",  &type_ref,     AT(player)},
    {"force",   &type_vector,  AT(force), 0, MAX_FORCE, "N"},
    {"impulse", &type_vector,  AT(impulse), 0, MAX_FORCE, "N·s"},
    {"to",      &type_point,   AT(to), -MAX_COORDINATE, MAX_COORDINATE, "m", FIELD_NULLABLE},
    {"point",   &type_point,   AT(point), -MAX_RADIUS, MAX_RADIUS, "m",
                .help = "where it acts, in the mover's own frame (default: the centre)"},
    {"torque",  &type_number,  AT(torque), -MAX_TORQUE, MAX_TORQUE, "N·m",
                .help = "a torque to hold, anticlockwise, in newton-metres"},
    {"since",   &type_number,  AT(since), 0, UINT32_MAX,
                .help = "give only what has changed since this version"},
    {"for",     &type_number,  AT(seconds), 0, MAX_HOLD_SECONDS, "s",
                .help = "how long to hold it, such as 3 or 500ms (default: about a second)"},
    {"delay",   &type_number,  AT(delay), 0, MAX_TIMER_SECONDS, "s",
                .help = "how long until it first fires"},
    {"every",   &type_number,  AT(every), 0, MAX_TIMER_SECONDS, "s",
                .help = "how often it fires"},
    {"tick",    &type_number,  AT(tick), 0, 1e15},
    {"buttons", &type_list,    AT(buttons), .flags = FIELD_NULLABLE},
    {"aim",     &type_point,   AT(input.aim), -MAX_COORDINATE, MAX_COORDINATE, "m", FIELD_NULLABLE},
    {"seen",    &type_number,  AT(input.seen), 0, 1e15, .flags = FIELD_NULLABLE},
    {"speed",   &type_number,  AT(speed), 0.05, 16},
    {"after",   &type_whole,   AT(after), 0, UINT32_MAX - 1,
                .help = "give only the page after this id"},
    {"ticks",   &type_whole,   AT(ticks), 0, MAX_STEP_TICKS},
    {"before",  &type_list,    AT(before), .help = "commands to run first, as a JSON list"},
    {"movers",  &type_list,    AT(movers), .help = "which to sample, as a JSON list (default: all)"},
    {"n",       &type_whole,   AT(n), 0, UINT32_MAX},
    {"data",    &type_any,     AT(data), .max = MAX_SAY_BYTES},
    {"value",   &type_any,     AT(data), .max = MAX_STATE_BYTES},
    {"wall",    &type_any,     AT(wall),
                .help = "act on geometry: its name, or its id"},
    {"zone",    &type_any,     AT(zone),
                .help = "act on geometry: its name, or its id"},
    {"link",    &type_any,     AT(link),
                .help = "act on geometry: its name, or its id"},
    {"key",     &type_text,    AT(key), .max = MAX_NAME_BYTES},
    {"scene",   &type_text,    AT(scene), .max = MAX_NAME_BYTES},
    {"name",    &type_text,    AT(name), .max = MAX_NAME_BYTES},
    {"text",    &type_long_text, AT(text), .max = MAX_CHAT_BYTES},
    {"clear",   &type_bool,    AT(clear),
                .help = "empty the room's state too"},
    {"histogram", &type_bool,  AT(histogram),
                .help = "count the ticks of each duration"},
    {"role",    &type_choice,  AT(role), .choices = role_names},
    {"format",  &type_choice,  AT(format), .choices = format_names},
    {"rate",    &type_number,  AT(rate), 0.001, MAX_RATE, "Hz"},
    {"view",    &type_view,    AT(view)},
    {"events",  &type_choices, AT(events), .choices = event_names},
    {"resume",  &type_long_text, AT(resume), .max = MAX_SECRET_BYTES},
    {"forecast", &type_bool,   AT(forecast)},
    {"shapes",  &type_bool,    AT(shapes)},
    {"private", &type_bool,    AT(is_private)},
    {"code",    &type_text,    AT(code), .max = MAX_NAME_BYTES},
    {"identity", &type_any,    AT(identity), .flags = FIELD_NULLABLE,
     .help = "a user's token, to show their rank"},
    {"params",  &type_map,     AT(params), .max = MAX_PARAMS_BYTES, .flags = FIELD_NULLABLE,
     .help = "what the rules read as room.params, as a JSON object"},
    {"seed",    &type_number,  AT(seed), 0, UINT32_MAX, .help = "for its random numbers"},
    {"team",    &type_name,    AT(team), .flags = FIELD_NULLABLE},
    {"user",    &type_text,    AT(user), .max = MAX_USER_BYTES, .help = "the user, in place of a player"},
    {"board",   &type_text,    AT(key), .max = MAX_NAME_BYTES},
    {"add",     &type_number,  AT(add), -MAX_TALLY, MAX_TALLY},
    {"limit",   &type_whole,   AT(limit), 0, MAX_BOARD_ROWS, .help = "how many rows (default 10)"},
};

// Where an op means something of its own by a key.
static const struct {
    Op op;
    Field field;
} special_fields[] = {
    {OP_STATE,   {"to", &type_ref, AT(audience),
                  .help = "who alone gets the value: a player's id, a team, or rules"}},
    {OP_STEP,    {"every", &type_whole, AT(stride), 1, MAX_STEP_TICKS,
                  .help = "sample the movers every so many ticks"}},
    {OP_STEP,    {"events", &type_choices, AT(events), .choices = event_names,
                  .help = "the kinds of event to show, as a JSON list"}},
    {OP_PROFILE, {"player", &type_ref, AT(player), .help = "the player, in place of a user"}},
};
#undef AT

static const Field view_fields[] = {
    {"box",    &type_box,    .offset = offsetof(View, box)},
    {"follow", &type_ref,    .offset = offsetof(View, follow)},
    {"radius", &type_number, .offset = offsetof(View, radius), 0, MAX_COORDINATE, "m"},
};
// clang-format on

static const Schema common_schema = {"a command", {FIELD_GROUP_AT(common_fields, 0)}};
static const Schema view_schema = {"a view", {FIELD_GROUP_AT(view_fields, 0)}};
static const Schema command_schema = {"a command",
                                      {FIELD_GROUP_AT(own_fields, 0),
                                       FIELD_GROUP_AT(view_fields, offsetof(Command, view)),
                                       FIELD_GROUP_AT(common_fields, 0)}};

static bool read_view(const Field *field, json_t *value, void *to, Layers *layers, Error *error) {
    (void)field;
    return json_is_null(value) || schema_read(&view_schema, value, to, layers, error);
}

static bool read_long_text(const Field *field, json_t *value, void *to, Layers *layers,
                           Error *error) {
    char text[MAX_CHAT_BYTES + 1];
    assert(field->max < sizeof text);
    if (!type_text.read(field, value, text, layers, error))
        return false;
    if (*text)
        *(char **)to = memory_copy(text, strlen(text) + 1);
    return true;
}

Command command_defaults(Op op) {
    return (Command){.op = op,
                     .token = "",
                     .password = "",
                     .text = "",
                     .resume = "",
                     .seconds = UNSET,
                     .since = UNSET,
                     .delay = UNSET,
                     .every = UNSET,
                     .to = {UNSET, UNSET},
                     .ticks = 1,
                     .tick = UNSET,
                     .input = {.aim = {UNSET, UNSET}, .seen = UNSET},
                     .rate = UNSET,
                     .seed = UNSET,
                     .limit = 10,
                     .view = VIEW_EVERYTHING,
                     .events = DEFAULT_EVENTS};
}

Op op_named(const char *name) {
    Op op = 0;
    while (op < OP_COUNT && strcmp(op_table[op].name, name) != 0)
        op++;
    return op;
}

static const Field *find_field(Op op, const char *key, size_t *offset) {
    for (size_t i = 0; i < COUNT_OF(special_fields); i++) {
        const Field *field = &special_fields[i].field;
        if (special_fields[i].op == op && strcmp(field->key, key) == 0) {
            *offset = field->offset;
            return field;
        }
    }
    return schema_find(&command_schema, key, offset);
}

const Field *op_next_field(Op op, const char **cursor, bool *optional) {
    Name key;
    size_t length = strcspn(*cursor, "? "), offset;
    assert(length < sizeof key);
    text_copy(key, length + 1, *cursor);
    *optional = (*cursor)[length] == '?';
    *cursor += length + strspn(*cursor + length, "? ");
    const Field *field = find_field(op, key, &offset);
    assert(field || !length); // op_table names a field that no table has
    return field;
}

static bool op_takes(Op op, const char *key, Suggestion *suggestion) {
    const char *cursor = op_table[op].fields;
    bool optional;
    for (const Field *field; (field = op_next_field(op, &cursor, &optional));) {
        if (strcmp(field->key, key) == 0)
            return true;
        if (suggestion)
            suggestion_offer(suggestion, field->key);
    }
    return schema_find(&common_schema, key, &(size_t){0});
}

static bool read_member(Command *command, const char *key, json_t *value, Error *error) {
    if (op_takes(command->op, key, NULL)) {
        size_t offset = 0;
        const Field *field = find_field(command->op, key, &offset);
        return field_read(field, value, (char *)command + offset, NULL, error);
    }
    if (command->keys)
        return json_object_set(command->keys, key, value) == 0;
    Suggestion suggestion = {.typed = key};
    op_takes(command->op, key, &suggestion);
    for (size_t i = 0; i < COUNT_OF(common_fields); i++)
        if (!op_takes(command->op, common_fields[i].key, NULL))
            suggestion_offer(&suggestion, common_fields[i].key);
    return fail(error, ERROR_BAD_REQUEST, "%s has no field \"%.64s\"; %s",
                op_table[command->op].name, key, suggestion_advice(&suggestion));
}

static bool read_op(json_t *message, Op *op, Error *error) {
    const char *name = json_string_value(json_object_get(message, "op"));
    if (!name)
        return fail(error, ERROR_BAD_REQUEST,
                    "a command is an object with an \"op\", such as {\"op\": \"hello\"}");
    *op = op_named(name);
    if (*op != OP_COUNT)
        return true;
    Suggestion suggestion = {.typed = name};
    for (Op known = 0; known < OP_COUNT; known++)
        suggestion_offer(&suggestion, op_table[known].name);
    return fail(error, ERROR_BAD_REQUEST, "there is no op \"%.64s\"; %s", name,
                suggestion_advice(&suggestion));
}

static bool check_account(const Command *command, Error *error) {
    Op op = command->op;
    if ((op == OP_BOARD || op == OP_TALLY) && !*command->key)
        return fail(error, ERROR_BAD_REQUEST, "board: it cannot be empty");
    if (op != OP_BOARD && ref_is_given(&command->player) == (*command->user != 0))
        return fail(error, ERROR_BAD_REQUEST, "%s needs either \"player\" or \"user\"",
                    op_table[op].name);
    if (op == OP_PROFILE && !*command->key != !command->data)
        return fail(error, ERROR_BAD_REQUEST,
                    "profile sets a \"key\" to a \"value\"; with neither, it shows them all");
    return true;
}

// A secret or a code names the room by itself.
static bool check_join(const Command *command, Error *error) {
    if (*command->resume || *command->code)
        return true;
    if (*command->scene && *command->room)
        return fail(error, ERROR_BAD_REQUEST, "join takes a \"room\" or a \"scene\", and not both");
    if (!*command->scene && (command->is_private || json_object_size(command->params)))
        return fail(error, ERROR_BAD_REQUEST, "\"private\" and \"params\" go with a \"scene\"");
    return true;
}

static bool check_whole(json_t *message, const Command *command, Error *error) {
    const char *cursor = op_table[command->op].fields;
    bool optional;
    for (const Field *field; (field = op_next_field(command->op, &cursor, &optional));)
        if (!optional && !json_object_get(message, field->key))
            return fail(error, ERROR_BAD_REQUEST, "%s needs \"%s\"", op_table[command->op].name,
                        field->key);
    if (command->op == OP_PUSH && !json_object_get(message, "force") &&
        !json_object_get(message, "torque"))
        return fail(error, ERROR_BAD_REQUEST, "push needs \"force\", \"torque\" or both");
    const View *view = &command->view;
    if (ref_is_given(&view->follow) != is_set(view->radius) ||
        (is_set(view->radius) && is_set(view->box.low.x)))
        return fail(error, ERROR_BAD_REQUEST,
                    "a view is either \"box\", or \"follow\" with \"radius\"");
    if (ref_is_given(&command->mover) + !!command->wall + !!command->zone + !!command->link > 1)
        return fail(error, ERROR_BAD_REQUEST, "give only one of mover, wall, zone and link");
    if (is_set(command->seed) && command->seed != floor(command->seed))
        return fail(error, ERROR_BAD_REQUEST, "seed: expected a whole number, got %g",
                    command->seed);
    if (op_table[command->op].flags & OP_ACCOUNT)
        return check_account(command, error);
    return command->op != OP_JOIN || check_join(command, error);
}

bool command_parse(json_t *message, Command *command, Error *error) {
    *command = command_defaults(OP_HELLO);
    command->message = message;
    json_t *ref = json_object_get(message, "ref");
    if ((ref && !read_member(command, "ref", ref, error)) || !read_op(message, &command->op, error))
        return false;
    if (op_table[command->op].flags & OP_OPEN_KEYS)
        command->keys = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (message, key, value)
        if (strcmp(key, "op") != 0 && !read_member(command, key, value, error))
            return false;
    return check_whole(message, command, error);
}

void command_free(Command *command) {
    json_decref(command->keys);
    command->keys = NULL;
    const char **texts[] = {&command->token, &command->password, &command->text, &command->resume};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (*texts[i] && **texts[i])
            free((char *)*texts[i]);
        *texts[i] = "";
    }
}
