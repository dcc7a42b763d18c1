#include "server/tester/game.h"

#include <stdio.h>

#include "base/text.h"
#include "server/room/checkpoint.h"
#include "server/room/output.h"
#include "server/room/users.h"
#include "server/rules/rules.h"
#include "server/store/records.h"

enum { MAX_EVENT_BYTES = 16 << 20 };

static Micros read_clock(void *game) {
    return ((Game *)game)->now;
}

static RoomOptions options_of(Game *game) {
    return (RoomOptions){.clock = {read_clock, game}};
}

// Users

// Takes over the request. Returns its results, or NULL with the refusal.
static json_t *ask_database(Game *game, AccountRequest request, Error *error) {
    AccountRequests requests = {0};
    request.serial = database_serial(game->database) + 1;
    list_push(&requests, request);
    if (database_run(game->database, &requests, error) && requests.items[0].refusal)
        error_set(error, requests.items[0].code, "%s", requests.items[0].refusal);
    json_t *results = requests.items[0].refusal ? NULL : json_incref(requests.items[0].results);
    account_requests_free(&requests);
    return results;
}

static json_t *read_user(Game *game, const char *user) {
    AccountRequest request = {.op = ACCOUNT_READ_USER};
    text_copy(request.user, sizeof request.user, user);
    return ask_database(game, request, &(Error){0});
}

static void answer_rules(Game *game, AccountRequest request) {
    json_t *results = ask_database(game, request, &(Error){0});
    if (request.op == ACCOUNT_READ_BOARD && results) {
        json_set_text(results, "board", request.key);
        room_take_board(game->room, results);
    }
    json_decref(results);
}

// Running

static bool settle(Game *game, Error *error) {
    uint64_t errors = 0;
    rules_settle(game->room, game->now);
    while (room_has_output(game->room)) {
        RoomOutput output = room_take_output(game->room);
        errors += output.rule_errors;
        list_each (line, &output.log)
            if (!output.rule_errors || line->level != LOG_WARNING)
                printf("      %s\n", text_make_printable((char[ERROR_MESSAGE_BYTES]){0},
                                                         ERROR_MESSAGE_BYTES, line->text));
        list_each (request, &output.accounts)
            answer_rules(game, *request);
        output.accounts.count = 0;
        room_output_free(&output);
        room_begin_due_epoch(game->room);
        rules_settle(game->room, game->now);
    }
    return !errors || fail(error, ERROR_BAD_REQUEST, "%s", room_last_error(game->room));
}

bool game_open(Game *game, Scene *scene, const RoomSetup *setup, Error *error) {
    json_decref(game_take_events(game));
    game->tap.kinds = (1U << EVENT_KIND_COUNT) - 1;
    if (!rules_check_levels(scene, setup, options_of(game).clock, error) ||
        !(game->database = database_open(NULL, error)) ||
        !(game->room = room_create(scene->name, scene, setup, options_of(game), error)))
        return false;
    room_set_tap(game->room, &game->tap);
    return rules_start(game->room, "open", error) && settle(game, error);
}

void game_close(Game *game) {
    if (game->room)
        room_destroy(game->room);
    if (game->database)
        database_close(game->database);
    list_free(&game->silent);
    json_decref(game->tap.events);
    *game = (Game){0};
}

static void end_silence(Game *game, uint32_t player) {
    if (list_find_id(&game->silent, player))
        list_remove_value(&game->silent, player);
}

static bool join(Game *game, Command command, json_t *reply, Error *error) {
    Applicant applicant = {0};
    if (json_is_string(command.identity))
        text_copy(applicant.user, sizeof applicant.user, json_string_value(command.identity));
    else
        snprintf(applicant.user, sizeof applicant.user, "guest-%u",
                 room_status(game->room).last_player + 1);
    json_t *record = read_user(game, applicant.user), *banned = json_object_get(record, "banned");
    applicant.profile = json_object_get(record, "profile");
    command.events = 0;
    bool is_in =
        json_is_true(banned)
            ? fail(error, ERROR_FORBIDDEN, "that user is banned")
            : room_execute(game->room,
                           &(Actor){ACTOR_CONNECTION, .now = game->now, .applicant = &applicant},
                           &command, reply, error);
    json_decref(record);
    uint32_t id = (uint32_t)json_number_at(reply, "player");
    if (is_in) {
        room_take_ack(game->room, id, 0);
        end_silence(game, id);
    }
    return is_in;
}

// A test need not wait for a hook, as the rules must.
static bool read_board(Game *game, const Command *command, json_t *reply, Error *error) {
    json_t *results = ask_database(game, account_request_of(command, "", ""), error);
    return json_object_update_new(reply, results) == 0;
}

bool game_execute(Game *game, uint32_t player, const Command *command, json_t *reply,
                  Error *error) {
    Op op = command->op;
    if (player && !room_has_player(game->room, player))
        return fail(error, ERROR_NOT_FOUND, "player %u is no longer in the room", player);
    if (!room_runs(op) || (player && op_table[op].flags & (OP_ADMIN | OP_ACCOUNT)))
        return fail(error, ERROR_FORBIDDEN, "it is not for a %s", player ? "player" : "test");
    Actor actor = {player ? ACTOR_PLAYER : ACTOR_RULES, player, .admin = !player, .now = game->now};
    bool is_done = op == OP_JOIN    ? join(game, *command, reply, error)
                   : op == OP_BOARD ? read_board(game, command, reply, error)
                                    : room_execute(game->room, &actor, command, reply, error);
    return settle(game, error) && is_done;
}

bool game_select_movers(Game *game, json_t *filter, IndexList *ids, Error *error) {
    return room_select_movers(game->room, filter, ids, error) && settle(game, error);
}

bool game_set_connected(Game *game, uint32_t player, bool is_connected, Error *error) {
    if (!room_has_player(game->room, player))
        return fail(error, ERROR_NOT_FOUND, "player %u is no longer in the room", player);
    end_silence(game, player);
    if (is_connected) {
        room_hear_player(game->room, player, game->now);
    } else {
        list_push(&game->silent, player);
        indices_sort_uniquely(&game->silent);
        room_disconnect_player(game->room, player);
    }
    return settle(game, error);
}

bool game_tick(Game *game, Error *error) {
    Room *room = game->room;
    game->now += (SECOND + room_status(room).rate / 2) / room_status(room).rate;
    IndexList players = {0};
    room_list_players(room, &players);
    list_each (id, &players)
        if (!list_find_id(&game->silent, *id))
            room_hear_player(room, *id, game->now);
    list_free(&players);
    room_expire(room, game->now);
    if (!settle(game, error))
        return false;
    room_tick(room, game->now);
    bool is_restart_due = game->restart_every && room_status(room).tick % game->restart_every == 0;
    return settle(game, error) && (!is_restart_due || game_restart(game, error));
}

// Restarting

// A player's client sends the buttons that it holds again.
static void bring_back(Game *game, const Room *old, uint32_t id) {
    Ref ref = {.id = id};
    User user;
    room_find_user(game->room, &ref, user, (Name){0}, &(Error){0});
    json_t *record = read_user(game, user), *input = room_describe_input(old, &ref);
    room_set_profile(game->room, id, json_object_get(record, "profile"));
    Command command = command_defaults(OP_INPUT);
    command.buttons = json_object_get(input, "buttons");
    command.input.held = UINT32_MAX;
    if (json_object_get(input, "aim"))
        command.input.aim = json_to_vec(json_object_get(input, "aim"));
    room_execute(game->room, &(Actor){ACTOR_PLAYER, id, .now = game->now}, &command, NULL,
                 &(Error){0});
    json_decref(input);
    json_decref(record);
}

bool game_restart(Game *game, Error *error) {
    Room *old = game->room;
    Buffer bytes = {0};
    room_write(old, &bytes);
    Reader in = reader_of(bytes.items, bytes.count);
    game->room = room_read(&in, FORMAT_VERSION, options_of(game), &(uint32_t){0});
    assert(game->room);
    list_free(&bytes);

    room_finish_recovery(game->room, 1, game->now);
    IndexList players = {0};
    room_list_players(old, &players);
    list_each (id, &players)
        bring_back(game, old, *id);
    list_free(&players);
    room_destroy(old);
    room_set_tap(game->room, &game->tap);
    return rules_start(game->room, "recover", error) && settle(game, error);
}

json_t *game_take_events(Game *game) {
    json_t *events = game->tap.events;
    game->tap = (EventTap){game->tap.kinds, MAX_EVENT_BYTES, .events = json_array()};
    return events;
}
