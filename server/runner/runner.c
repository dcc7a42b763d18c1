// A room's turn: its letters, then its ticks, then its streams.
#include "server/runner/runner.h"

#include "base/text.h"
#include "server/room/users.h"
#include "server/rules/rules.h"
#include "server/runner/flush.h"
#include "server/runner/inputs.h"
#include "server/runner/members.h"
#include "server/runner/notices.h"
#include "server/runner/reload.h"
#include "server/runner/requests.h"
#include "server/runner/steps.h"
#include "server/runner/ticks.h"
#include "server/store/records.h"
#include "server/store/store.h"

#define TIDY_EVERY (250 * MILLISECOND)

// A frame should reach a crowd in one turn. Between two, the rest would wait for letters and a
// tick.
#define STREAMS_SLICE (3 * SLICE)

#define LONGEST_LETTERS_SLICE (4 * SLICE)

// The service sends all that a turn leaves in the outbox before it looks at its sockets again.
enum { PARCELS_A_TURN = 2048, PARCEL_BYTES_A_TURN = 16 << 20, STORED_BYTES_A_TURN = 1 << 20 };

Runner *runner_create(Room *room, const RunnerOptions *options) {
    Runner *runner = memory_zeroed(1, sizeof *runner);
    runner->options = *options;
    runner->room = room;
    return runner;
}

Runner *runner_create_unbuilt(const char *name, Scene *scene, const RoomSetup *setup,
                              const RunnerOptions *options) {
    Runner *runner = runner_create(NULL, options);
    runner->blueprint = (Blueprint){.scene = scene_retain(scene), .setup = room_setup_copy(setup)};
    text_copy(runner->blueprint.name, sizeof(Name), name);
    return runner;
}

static void drop_blueprint(Runner *runner) {
    scene_release(runner->blueprint.scene);
    room_setup_free(&runner->blueprint.setup);
    runner->blueprint = (Blueprint){0};
}

void runner_destroy(Runner *runner) {
    drop_blueprint(runner);
    list_each (member, &runner->members) {
        stream_close(member->stream, NULL, NULL);
        list_free(&member->inputs);
    }
    list_free(&runner->members);
    if (runner->broadcast)
        broadcast_destroy(runner->broadcast);
    stream_pool_free(&runner->streams);
    if (runner->room)
        room_destroy(runner->room);
    list_each (step, &runner->steps)
        json_decref(step->results);
    list_free(&runner->steps);
    free(runner);
}

Room *runner_room(const Runner *runner) {
    return runner->room;
}

// Members are served one after another, and none is in the cache. So each is fetched in two stages,
// this many places ahead.
enum { FAR_AHEAD = 6, NEAR_AHEAD = 3 };

static void prefetch_members(const Runner *runner, uint32_t far_id, uint32_t near_id) {
    const Member *far = runner_member(runner, far_id), *near = runner_member(runner, near_id);
    if (far)
        stream_prefetch(far->stream);
    if (near) {
        stream_prefetch_lists(near->stream);
        room_prefetch_player(runner->room, near->player);
        __builtin_prefetch(near->inputs.items);
    }
}

// Letters

// Even a letter that must wait for a later turn shows that its player is there.
static void hear(Runner *runner) {
    RoomTurn *turn = runner->turn;
    if (turn->stall)
        room_excuse_silence(runner->room, turn->stall);
    bool is_anyone_back = false;
    list_each (letter, &turn->letters) {
        const Member *member =
            letter_is_sign_of_life(letter->kind) ? runner_member(runner, letter->connection) : NULL;
        is_anyone_back |= member && room_hear_player(runner->room, member->player, letter->time);
    }
    if (is_anyone_back)
        runner_flush(runner);
    uint32_t kept = 0;
    list_each (outsider, &turn->outsiders)
        if (room_hear_connection(runner->room, connection_key(runner, outsider->id),
                                 outsider->heard))
            turn->outsiders.items[kept++] = *outsider;
    turn->outsiders.count = kept;
}

static void take_disconnect(Runner *runner, Member *member) {
    room_disconnect_player(runner->room, member->player);
    member_dismiss(runner, member, NULL);
    runner_flush(runner);
}

static void take_news(Runner *runner, LetterKind kind, json_t *news) {
    if (kind == LETTER_PROFILE)
        room_take_profile_change(runner->room, json_text_at(news, "user"),
                                 json_text_at(news, "key"), json_object_get(news, "value"),
                                 json_is_true(json_object_get(news, "own")));
    else if (kind == LETTER_BAN)
        room_evict_user(runner->room, json_text_at(news, "user"));
    else
        room_take_board(runner->room, news);
    runner_flush(runner);
}

static void take_letter(Runner *runner, Letter *letter) {
    Member *member = runner_member(runner, letter->connection);
    letter->cost = member ? room_take_time_taken(runner->room, member->player) : 0;
    if (letter->kind == LETTER_COMMAND)
        letter->cost += requests_run(runner, letter);
    else if (letter->kind == LETTER_INPUT)
        letter->cost += input_apply(runner, member, letter);
    else if (letter->kind == LETTER_RELOAD)
        runner_reload(runner, letter->reload);
    else if (letter->kind == LETTER_ACK && member)
        stream_take_ack(member->stream, letter->acked, UINT32_MAX, false, letter->time);
    else if (letter->kind == LETTER_WELCOMED && member)
        stream_release(member->stream);
    else if (letter->kind == LETTER_GONE && member)
        take_disconnect(runner, member);
    else if (letter_has_news(letter->kind))
        take_news(runner, letter->kind, letter->news);
    else if (letter->kind == LETTER_CLOSE)
        requests_close(runner);
}

// While the loop serves a crowd, turns are few. So the longer the letters have waited, the longer
// they may take, or else a rush of joins would hold up everybody's inputs.
static Micros end_of_letters(const Runner *runner) {
    Micros now = runner_now(runner), waited = now - runner->turn->letters.items[0].time;
    return now + sooner(later(waited / 2, SLICE), LONGEST_LETTERS_SLICE);
}

// The clock is read only after a letter that may have been costly.
static void take_letters(Runner *runner) {
    RoomTurn *turn = runner->turn;
    Micros end = turn->letters.count ? end_of_letters(runner) : 0;
    while (turn->letters_done < turn->letters.count && !turn->has_ended) {
        Letter *letter = &turn->letters.items[turn->letters_done++];
        if (turn->letters_done + FAR_AHEAD <= turn->letters.count)
            prefetch_members(runner, letter[FAR_AHEAD].connection, letter[NEAR_AHEAD].connection);
        take_letter(runner, letter);
        if ((letter->cost || letter->kind == LETTER_COMMAND) && runner_now(runner) >= end)
            return;
    }
}

// Streams

static void take_stream_turn(Runner *runner, Member *member, Micros now) {
    Micros cost = stream_take_turn(member->stream, share_left(&member->own_time, now) >= 0, now);
    member->own_time.debt += (double)cost;
    if (cost)
        notify(runner, (Notice){NOTICE_CHARGE, .connection = member->id, .cost = cost});
}

static void run_streams(Runner *runner) {
    IndexList *queue = &runner->streams.queue;
    if (!queue->count)
        return;
    const Outbox *outbox = &runner->turn->outbox;
    uint32_t done = 0;
    for (Micros start = runner_now(runner), now = start;
         done < queue->count && now - start < STREAMS_SLICE &&
         outbox->parcels.count < PARCELS_A_TURN && outbox->length < PARCEL_BYTES_A_TURN &&
         outbox->bytes.count < STORED_BYTES_A_TURN;
         now = runner_now(runner)) {
        if (done + FAR_AHEAD < queue->count)
            prefetch_members(runner, queue->items[done + FAR_AHEAD],
                             queue->items[done + NEAR_AHEAD]);
        Member *member = runner_member(runner, queue->items[done++]);
        if (member)
            take_stream_turn(runner, member, now);
    }
    queue->count -= done;
    memmove(queue->items, queue->items + done, queue->count * sizeof *queue->items);
}

// Turns

static void tidy(Runner *runner) {
    runner->next_tidy = runner->turn->heard_until + TIDY_EVERY;
    room_expire(runner->room, runner->turn->heard_until);
    runner_flush(runner);
}

static Micros run(Runner *runner) {
    RoomTurn *turn = runner->turn;
    hear(runner);
    take_letters(runner);
    if (turn->has_ended)
        return FOREVER;
    if (turn->heard_until >= runner->next_tidy)
        tidy(runner);
    bool has_letters = turn->letters_done < turn->letters.count;
    steps_continue(runner);
    Micros due = ticks_run(runner, has_letters || runner->streams.queue.count);
    run_streams(runner);
    return has_letters || runner->streams.queue.count || runner->steps.count
               ? 0
               : sooner(due, runner->next_tidy);
}

static void summarise(const Runner *runner, RoomSummary *summary) {
    RoomStatus status = room_status(runner->room);
    const SceneInstance *instance = room_instance(runner->room);
    *summary = (RoomSummary){.tick = status.tick,
                             .rate = status.rate,
                             .movers = world_mover_count(instance->world),
                             .awake = world_awake_count(instance->world),
                             .seated = status.seated,
                             .members = status.members,
                             .max_players = instance->scene->def.max_players,
                             .seed = room_seed(runner->room),
                             .version = room_scene(runner->room)->version,
                             .linger = room_scene(runner->room)->def.matches.linger,
                             .is_paused = status.paused,
                             .is_locked = status.locked,
                             .hides_movers = instance->hides_movers,
                             .is_overloaded = runner->last_dropped,
                             .awaits_acks = runner->streams.payload_bytes,
                             .engine = world_kernel_name(instance->world),
                             .memory = runner->memory};
    memcpy(summary->scene, room_scene(runner->room)->name, sizeof summary->scene);
}

static Room *build_room(const Runner *runner, Error *error) {
    const Blueprint *plan = &runner->blueprint;
    Room *room = room_create(plan->name, plan->scene, &plan->setup, runner->options.room, error);
    if (!room)
        return NULL;
    if (rules_start(room, "open", error)) {
        if (grant_take(&runner->turn->grant, room_memory(room)))
            return room;
        runner->turn->counts.bounds[BOUND_MEMORY]++;
        error_set(error, ERROR_FULL,
                  "the daemon has no memory for another room of that size; see --memory");
    }
    room_destroy(room);
    return NULL;
}

static void build(Runner *runner) {
    Error error;
    runner->room = build_room(runner, &error);
    drop_blueprint(runner);
    if (runner->room) {
        notify_log(runner, LOG_INFO, "opened from the scene %s", room_scene(runner->room)->name);
        return;
    }
    runner->turn->has_ended = true;
    runner->turn->failure = memory_copy(&error, sizeof error);
}

static void pack(const Room *room, Buffer *out) {
    Buffer body = {0};
    room_write(room, &body);
    entry_write(out, STORED_IMAGE, &body);
    body.count = 0;
    room_handoff_write(room, &body);
    entry_write(out, STORED_HANDOFF, &body);
    list_free(&body);
}

void runner_take_turn(Runner *runner, RoomTurn *turn) {
    runner->turn = turn;
    runner->streams.outbox = &turn->outbox;
    runner->streams.counts = &turn->counts.streams;
    turn->letters_done = 0;
    turn->due = 0;
    bool is_new = !runner->room;
    if (is_new && turn->kind == TURN_FULL)
        build(runner);
    if (!runner->room)
        return;
    if (!runner->broadcast)
        runner->broadcast = broadcast_create(runner->room, &runner->streams);

    Micros next_tidy = runner->next_tidy;
    room_set_grant(runner->room, &turn->grant);
    room_set_accounts_behind(runner->room, turn->accounts_are_behind);
    if (!is_new && (!runner->has_started || turn->kind == TURN_SETTLE))
        runner_flush(runner);
    runner->has_started |= !is_new;
    if (!is_new && turn->kind == TURN_FULL)
        turn->due = run(runner);
    if (turn->kind == TURN_LAST) {
        steps_cancel(runner, "stopped");
        members_dismiss_all(runner, NULL);
    } else if (turn->kind == TURN_PACK) {
        steps_cancel(runner, "moved");
        pack(runner->room, &turn->packed);
    } else if (turn->kind == TURN_GONE) {
        members_send_after_room(runner);
    }

    room_set_grant(runner->room, NULL);
    runner->memory += turn->grant.taken;
    if (!next_tidy || next_tidy != runner->next_tidy)
        runner->memory = room_memory(runner->room) + broadcast_memory(runner->broadcast) +
                         runner->streams.payload_bytes;
    summarise(runner, &turn->summary);
}
