// One simulated player: its connection, its timetable of inputs, and how long each took to show.
#include "client/load/bot.h"
#include "client/load/audit.h"
#include "client/load/errors.h"
#include "client/load/intent.h"
#include "client/load/monitor.h"

// nanomsg listens with a backlog of 100, and a connection past it waits a second for its retry.
enum { MAX_CONNECTING = 48, MAX_AWAITED = 1024 };

// Decoding a crowd's world costs as much as a hundred other bots, so then only one does it.
enum { AUDITED_BOTS = 4, CROWD = 200 };

#define DEFAULT_ACCEL 10.0 // m/s², for a mover without a max_force
#define STALL_LASTS (5 * SECOND)
#define RECONNECT_AFTER (200 * MILLISECOND)

static Micros a_few_seconds(Bot *bot) {
    return from_seconds(random_between(&bot->random, 1, 4));
}

static void wake(const Bot *bot) {
    bot->run->due.items[bot->index] = 0;
}

static void confirm(Bot *bot, uint32_t count, Micros now) {
    Run *run = bot->run;
    for (uint32_t i = 0; i < count; i++) {
        histogram_record(&run->latency, now - bot->awaited.items[i].planned);
        histogram_record(&run->recent_latency, now - bot->awaited.items[i].planned);
    }
    run->awaited -= count;
    bot->awaited.count -= count;
    if (count)
        memmove(bot->awaited.items, bot->awaited.items + count,
                bot->awaited.count * sizeof(PendingInput));
}

// Inputs that were never confirmed count with the time that they have waited so far. Leaving them
// out would hide a stall.
static void give_up_on(Bot *bot, uint32_t count, Micros now) {
    bot->run->unconfirmed += count;
    confirm(bot, count, now);
}

static bool on_send(Session *session, uint32_t request, const void *body, size_t length) {
    Bot *bot = (Bot *)session;
    if (!delay_line_is_on(&bot->outbound))
        return link_send(bot->link, request, body, length);
    delay_line_add(&bot->outbound, request, body, length, cli_now());
    return true;
}

static void on_snapshot(Session *session, Micros now) {
    Bot *bot = (Bot *)session;
    uint32_t shown = 0;
    while (shown < bot->awaited.count &&
           !serial_after(bot->awaited.items[shown].serial, session->replica.input))
        shown++;
    confirm(bot, shown, now);
    bot->run->traffic.snapshots += bot->run->phase == PHASE_RUNNING && !bot->behaviour->stalls;
    if (bot->is_audited)
        audit_note_snapshot(bot);
}

static void on_reply(Session *session, uint32_t request, json_t *reply) {
    Bot *bot = (Bot *)session;
    json_t *mover = json_array_get(json_object_get(reply, "movers"), 0);
    if (request == bot->strength_request)
        bot->run->force = json_object_get(mover, "max_force")
                              ? json_number_at(mover, "max_force")
                              : DEFAULT_ACCEL * json_number_at(mover, "mass");
    else if (json_is_false(json_object_get(reply, "ok")))
        run_error(bot->run, json_text_at(reply, "message"));
}

// Without --force, one bot asks how hard its mover can be pushed, for them all.
static void ask_strength(Bot *bot, Micros now) {
    Run *run = bot->run;
    uint32_t mover = run->force == 0 && now >= run->next_strength_request ? bot_mover(bot) : 0;
    if (!mover)
        return;
    run->next_strength_request = now + SECOND;
    json_t *command = json_pack("{sssI}", "op", "get", "mover", (json_int_t)mover);
    bot->strength_request = session_request(&bot->session, command, now);
    json_decref(command);
}

static void set_seated(Bot *bot, bool seated) {
    int change = seated - bot->is_seated;
    bot->is_seated = seated;
    bot->run->seated += (uint32_t)change;
    bot->run->readers += bot->behaviour->stalls ? 0 : (uint32_t)change;
}

static void set_connecting(Bot *bot, bool connecting) {
    bot->run->connecting += (uint32_t)(connecting - bot->is_connecting);
    bot->is_connecting = connecting;
}

static void hang_up(Bot *bot, Micros now) {
    give_up_on(bot, bot->awaited.count, now);
    set_seated(bot, false);
    set_connecting(bot, false);
    bot->run->links -= bot->link != NULL;
    link_close(bot->link);
    bot->link = NULL;
    bot->leave_request = 0;
    bot->next_change = now + RECONNECT_AFTER;
}

static void quit(Bot *bot, const char *why) {
    run_error(bot->run, why);
    hang_up(bot, cli_now());
    bot->has_quit = true;
    bot->run->quitters++;
}

static void on_failure(void *bot, const char *why) {
    quit(bot, why);
}

static void on_open(void *owner) {
    Bot *bot = owner;
    const Run *run = bot->run;
    json_t *fields =
        json_pack("{so s[]}", "name", json_sprintf("bot %u", bot->index + 1), "events");
    json_object_update(fields, run->join);
    if (run->snapshot_rate > 0)
        json_set_number(fields, "rate", run->snapshot_rate);
    // Decoding a forecast means simulating the world. That is too slow for hundreds of bots in one
    // process.
    if (bot->behaviour->looks && !bot->is_audited)
        json_object_set_new(fields, "forecast", json_false());
    if (bot->behaviour->script)
        json_object_set_new(fields, "shapes", json_true());
    // An audited bot's view must cover the monitor's box, and that of a bot that reads the world
    // must cover its own mover.
    if (run->view > 0 && !(bot->is_audited && bot->behaviour->looks)) {
        Box box =
            bot->is_audited
                ? run->audited_box
                : box_around(random_in_box(&bot->random, (Box){.high = run->size}), run->view / 2);
        json_object_set_new(fields, "view", json_pack("{so}", "box", json_of_box(box)));
    }
    session_join(&bot->session, fields);
    bot->asked_at = cli_now();
    set_connecting(bot, false);
    wake(bot);
}

static void receive(Bot *bot, uint32_t request, const void *body, size_t length, Micros now) {
    Session *session = &bot->session;
    uint64_t malformed = session->malformed, gaps = session->gaps;
    session_receive(session, request, body, length, now);
    bot->run->traffic.bytes += length;
    if (bot->asked_at && session->state == SESSION_JOINED) {
        histogram_record(&bot->run->join_times, now - bot->asked_at);
        json_object_set_new(bot->run->rooms, session->room, json_true());
        bot->asked_at = 0;
    }
    bot->run->gaps += session->gaps - gaps;
    if (session->malformed > malformed)
        run_error(bot->run, "a message from the daemon could not be decoded");
    if (session->input_is_due || !bot->is_seated || bot->leave_request ||
        session->state != SESSION_JOINED)
        wake(bot);
}

static void on_message(void *owner, uint32_t request, const void *body, size_t length) {
    Bot *bot = owner;
    if (delay_line_is_on(&bot->inbound)) {
        delay_line_add(&bot->inbound, request, body, length, cli_now());
        wake(bot);
    } else {
        receive(bot, request, body, length, cli_now());
    }
}

void bot_init(Bot *bot, Run *run, uint32_t index, const BotBehaviour *behaviour) {
    static const SessionHooks hooks = {on_send, on_snapshot, on_reply, NULL};
    Random seeds = {(uint64_t)run->seed << 32 | index};
    *bot = (Bot){.run = run,
                 .index = index,
                 .behaviour = behaviour,
                 .random = {random_next(&seeds)},
                 .is_audited = index < (run->clients > CROWD ? 1 : AUDITED_BOTS)};
    session_init(&bot->session, &hooks, index);
    session_use_cli(&bot->session, run->cli);
    bot->session.replica.skips_movers = !behaviour->looks && !bot->is_audited;
    bot->outbound = bot->inbound =
        (DelayLine){.lag = from_seconds(run->cli->lag), .jitter = from_seconds(run->cli->jitter)};
    bot->outbound.random.state = random_next(&seeds);
    bot->inbound.random.state = random_next(&seeds);
    bot->heading = random_between(&bot->random, 0, 2 * PI);
    bot->next_change = run->started + from_seconds(run->ramp * index / run->clients);
}

void bot_free(Bot *bot) {
    hang_up(bot, cli_now());
    session_free(&bot->session);
    delay_line_free(&bot->outbound);
    delay_line_free(&bot->inbound);
    list_free(&bot->awaited);
    for (int i = 0; i < FRAMES_KEPT; i++)
        list_free(&bot->frames[i].movers);
}

// Returns whether what it holds has changed.
static bool think(Bot *bot, Micros now) {
    Session *session = &bot->session;
    Input *wanted = &bot->run->wanted;
    uint32_t serial = session->input.serial;
    wanted->count = wanted->buttons = 0;
    wanted->has_aim = false;
    bot->behaviour->think(bot, now);
    for (uint32_t i = session->input.count; i-- > 0;)
        if (!input_holds(wanted, &session->input.holds[i]))
            session_hold(session, session->input.holds[i].kind, session->input.holds[i].mover,
                         NULL);
    for (uint32_t i = 0; i < wanted->count; i++)
        session_hold(session, wanted->holds[i].kind, wanted->holds[i].mover,
                     &wanted->holds[i].value);
    session_press(session, wanted->buttons, wanted->has_aim ? &wanted->aim : NULL, now);
    return session->input_changed || session->input.serial != serial;
}

static Micros next_input(const Bot *bot) {
    return bot->first_input + from_seconds((double)bot->inputs_planned / bot->run->input_rate);
}

// Inputs are planned at fixed times. Those that are overdue are sent as one, but each one's latency
// still counts from its planned time.
static Micros send_inputs(Bot *bot, Micros now) {
    Run *run = bot->run;
    if (next_input(bot) > now)
        return next_input(bot);
    bool changed = think(bot, now);
    run->traffic.inputs_sent += changed;
    for (; next_input(bot) <= now; bot->inputs_planned++) {
        histogram_record(&run->lag, now - next_input(bot));
        histogram_record(&run->recent_lag, now - next_input(bot));
        give_up_on(bot, bot->awaited.count == MAX_AWAITED, now);
        if (changed)
            list_push(&bot->awaited, (PendingInput){bot->session.input.serial, next_input(bot)});
        run->awaited += changed;
    }
    return next_input(bot);
}

static void take_seat(Bot *bot, Micros now) {
    Run *run = bot->run;
    set_seated(bot, true);
    run->joins++;
    run->joined += !bot->has_joined;
    bot->has_joined = true;
    bot->inputs_planned = 0;
    bot->first_input =
        now + (run->input_rate > 0
                   ? from_seconds(random_between(&bot->random, 0, 1) / run->input_rate)
                   : 0);
    bot->next_change =
        bot->behaviour->stalls || bot->behaviour->churns ? now + a_few_seconds(bot) : FOREVER;
    if (run->view > 0 && !bot->is_audited && bot->session.replica.context.mover) {
        json_t *command =
            json_pack("{sssssf}", "op", "view", "follow", "me", "radius", run->view / 2);
        session_request(&bot->session, command, now);
        json_decref(command);
    }
}

static void set_stalled(Bot *bot, bool stalled, Micros now) {
    bot->is_stalled = stalled;
    bot->session.heard = now; // the silence was its own doing
    bot->next_change = now + (stalled ? STALL_LASTS : a_few_seconds(bot));
    link_set_reading(bot->link, !stalled);
}

static void leave(Bot *bot, Micros now) {
    bot->leave_request = session_leave(&bot->session, now);
    bot->next_change = FOREVER;
    if (!bot->leave_request)
        hang_up(bot, now);
}

static Micros connect_when_due(Bot *bot, Micros now) {
    static const LinkHooks hooks = {on_open, on_message, on_failure};
    Run *run = bot->run;
    if (bot->has_quit || run->phase != PHASE_RUNNING)
        return FOREVER;
    if (now < bot->next_change || run->connecting == MAX_CONNECTING)
        return bot->next_change;
    bot->link = link_open(&run->loop, &run->cli->address, run->address->ai_addr, &hooks, bot);
    run->links += bot->link != NULL;
    set_connecting(bot, true);
    if (!bot->link)
        quit(bot, "no descriptor or port is left for another connection; see ulimit -n");
    return FOREVER;
}

// Returns when its next input is due.
static Micros live(Bot *bot, Micros now) {
    const Run *run = bot->run;
    const Session *session = &bot->session;
    if (!bot->is_seated && session->state == SESSION_JOINED && session->replica.in_step)
        take_seat(bot, now);
    if (bot->is_seated)
        ask_strength(bot, now);
    bool is_time = bot->is_seated && now >= bot->next_change;
    if (bot->behaviour->stalls && (run->phase == PHASE_RUNNING ? is_time : bot->is_stalled))
        set_stalled(bot, !bot->is_stalled, now);
    // A churning bot stops pushing first, and leaves once its last input has been confirmed.
    bool is_leaving =
        run->phase == PHASE_LEAVING || (bot->behaviour->churns && is_time && !bot->awaited.count);
    if (session->state == SESSION_ENDED)
        quit(bot, session->ending);
    else if (bot->leave_request && !session->unanswered.count)
        hang_up(bot, now);
    else if (is_leaving && !bot->leave_request && session->state != SESSION_JOINING)
        leave(bot, now);
    else if (bot->is_seated && !is_time && !bot->leave_request && run->phase == PHASE_RUNNING &&
             bot->behaviour->think && run->input_rate > 0)
        return send_inputs(bot, now);
    return FOREVER;
}

Micros bot_work(Bot *bot, Micros now) {
    if (!bot->link)
        return connect_when_due(bot, now);
    if (bot->is_connecting)
        return FOREVER;
    Delayed message;
    for (; delay_line_take(&bot->inbound, now, &message); list_free(&message.body))
        receive(bot, message.request, message.body.items, message.body.count, now);
    Micros due = live(bot, now);
    if (!bot->link || bot->is_stalled)
        return bot->next_change;
    due = sooner(due, session_work(&bot->session, now));
    for (; delay_line_take(&bot->outbound, now, &message); list_free(&message.body))
        link_send(bot->link, message.request, message.body.items, message.body.count);
    due = sooner(due, sooner(delay_line_due(&bot->inbound), delay_line_due(&bot->outbound)));
    return bot->is_seated ? sooner(due, bot->next_change) : due;
}
