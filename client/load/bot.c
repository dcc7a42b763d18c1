// One simulated player: its connection, its timetable of inputs, and how long each took to show.
#include "client/load/bot.h"
#include "client/load/audit.h"
#include "client/load/daemons.h"
#include "client/load/intent.h"
#include "client/load/monitor.h"
#include "client/load/script.h"

// nanomsg listens with a backlog of 100, and a connection past it waits a second for its retry.
enum { MAX_CONNECTING = 48, MAX_AWAITED = 1024, MAX_EVENTS = 16384 };

#define DEFAULT_ACCEL 10.0 // m/s², for a mover without a max_force
#define STALL_LASTS (5 * SECOND)
// An input that has not changed is sent again as a new one, in place of the session's heartbeat.
#define SAMPLE_EVERY (200 * MILLISECOND)
#define RECONNECT_AFTER (200 * MILLISECOND)

static Micros a_few_seconds(Bot *bot) {
    return from_seconds(random_between(&bot->random, 1, 4));
}

static void wake(const Bot *bot) {
    bot->crew->due.items[bot - bot->crew->bots.items] = 0;
}

static void confirm(Bot *bot, uint32_t count, Micros now) {
    Crew *crew = bot->crew;
    for (uint32_t i = 0; i < count; i++) {
        histogram_record(&crew->tally.latency, now - bot->awaited.items[i].planned);
    }
    crew->census.awaited -= count;
    bot->awaited.count -= count;
    if (count)
        memmove(bot->awaited.items, bot->awaited.items + count,
                bot->awaited.count * sizeof(Pending));
}

// Inputs that were never confirmed count with the time that they have waited so far. Leaving them
// out would hide a stall.
static void give_up_on(Bot *bot, uint32_t count, Micros now) {
    bot->crew->tally.unconfirmed += count;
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
           !serial_after(bot->awaited.items[shown].id, session->replica.input))
        shown++;
    confirm(bot, shown, now);
    bot->crew->tally.snapshots +=
        bot->crew->orders.phase == PHASE_RUNNING && !bot->behaviour->stalls;
    if (bot->is_audited)
        audit_note_snapshot(bot);
}

static void time_say(Bot *bot, uint32_t request) {
    for (uint32_t i = 0; i < bot->says.count; i++) {
        if (bot->says.items[i].id == request) {
            histogram_record(&bot->crew->tally.say_times, cli_now() - bot->says.items[i].planned);
            list_remove(&bot->says, i);
            bot->crew->census.awaited--;
            return;
        }
    }
}

static void on_event(Session *session, json_t *event) {
    Bot *bot = (Bot *)session;
    if (json_array_size(bot->events) < MAX_EVENTS)
        json_array_append(bot->events, event);
    else
        tally_error(&bot->crew->tally, "a bot got more events than it could keep until it thought");
}

static void on_reply(Session *session, uint32_t request, json_t *reply) {
    Bot *bot = (Bot *)session;
    time_say(bot, request);
    json_t *mover = json_array_get(json_object_get(reply, "movers"), 0);
    if (request == bot->strength_request)
        bot->crew->force = json_object_get(mover, "max_force")
                               ? json_number_at(mover, "max_force")
                               : DEFAULT_ACCEL * json_number_at(mover, "mass");
    else if (json_is_false(json_object_get(reply, "ok")))
        tally_error(&bot->crew->tally, json_text_at(reply, "message"));
}

// Without --force, one bot asks how hard its mover can be pushed, for them all.
static void ask_strength(Bot *bot, Micros now) {
    Crew *crew = bot->crew;
    uint32_t mover = crew->force == 0 && now >= crew->next_strength_request ? bot_mover(bot) : 0;
    if (!mover)
        return;
    crew->next_strength_request = now + SECOND;
    json_t *command = json_pack("{sssI}", "op", "get", "mover", (json_int_t)mover);
    bot->strength_request = session_request(&bot->session, command, now);
    json_decref(command);
}

static void set_seated(Bot *bot, bool seated) {
    int change = seated - bot->is_seated;
    bot->is_seated = seated;
    bot->crew->census.seated += (uint32_t)change;
    bot->crew->readers += bot->behaviour->stalls ? 0 : (uint32_t)change;
}

static void set_connecting(Bot *bot, bool connecting) {
    bot->crew->connecting += (uint32_t)(connecting - bot->is_connecting);
    bot->is_connecting = connecting;
}

static void hang_up(Bot *bot, Micros now) {
    give_up_on(bot, bot->awaited.count, now);
    while (bot->says.count)
        time_say(bot, bot->says.items[0].id);
    set_seated(bot, false);
    set_connecting(bot, false);
    bot->crew->census.links -= bot->link != NULL;
    link_close(bot->link);
    bot->link = NULL;
    bot->leave_request = 0;
    bot->next_change = now + RECONNECT_AFTER;
}

static void quit(Bot *bot, const char *why) {
    tally_error(&bot->crew->tally, why);
    hang_up(bot, cli_now());
    bot->has_quit = true;
    bot->crew->census.quitters++;
}

// In a cluster its link stays, closed to traffic, until the session has chosen the next daemon.
static void on_failure(void *owner, const char *why) {
    Bot *bot = owner;
    if (!session_fall_back(&bot->session, cli_now())) {
        quit(bot, why);
        return;
    }
    link_mute(bot->link);
    set_connecting(bot, false);
    wake(bot);
}

static void on_open(void *owner) {
    Bot *bot = owner;
    const Crew *crew = bot->crew;
    session_reconnected(&bot->session);
    if (bot->is_moving) {
        wake(bot);
        return;
    }
    json_t *fields =
        json_pack("{so s[]}", "name", json_sprintf("bot %u", bot->index + 1), "events");
    json_object_update(fields, crew->plan->join);
    if (bot->behaviour->script.count)
        script_join(bot, fields);
    if (crew->plan->snapshot_rate > 0)
        json_set_number(fields, "rate", crew->plan->snapshot_rate);
    // Decoding a forecast means simulating the world. That is too slow for hundreds of bots in one
    // process.
    if (bot->behaviour->looks && !bot->is_audited)
        json_object_set_new(fields, "forecast", json_false());
    // An audited bot's view must cover the monitor's box, and that of a bot that reads the world
    // must cover its own mover.
    if (bot->is_audited ? is_set(crew->run->audited_box.low.x) && !bot->behaviour->looks
                        : crew->plan->view > 0) {
        Box box = bot->is_audited
                      ? crew->run->audited_box
                      : box_around(random_in_box(&bot->random, (Box){.high = crew->run->size}),
                                   crew->plan->view / 2);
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
    bot->crew->tally.bytes += length;
    if (bot->asked_at && session->state == SESSION_JOINED) {
        histogram_record(&bot->crew->tally.join_times, now - bot->asked_at);
        tally_count(&bot->crew->tally.rooms, session->room, 1, SIZE_MAX);
        bot->asked_at = 0;
    }
    bot->crew->tally.gaps += session->gaps - gaps;
    if (session->malformed > malformed)
        tally_error(&bot->crew->tally, "a message from the daemon could not be decoded");
    if (session->input_is_due || !bot->is_seated || bot->leave_request ||
        bot->index >= bot->crew->orders.clients || session->state != SESSION_JOINED)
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

void bot_init(Bot *bot, Crew *crew, uint32_t index) {
    static const SessionHooks hooks = {on_send, on_snapshot, on_reply, on_event};
    const BotBehaviour *behaviour = crew->run->behaviours.items[index];
    Random seeds = {(uint64_t)crew->plan->seed << 32 | index};
    *bot = (Bot){.crew = crew,
                 .index = index,
                 .behaviour = behaviour,
                 .random = {random_next(&seeds)},
                 .is_audited = index < (crew->run->behaviours.count > CROWD ? 1 : AUDITED_BOTS)};
    session_init(&bot->session, &hooks, index);
    session_use_cli(&bot->session, crew->plan->cli);
    bot->session.replica.skips_movers = !behaviour->looks && !bot->is_audited;
    bot->outbound = bot->inbound = (DelayLine){.lag = from_seconds(crew->plan->cli->lag),
                                               .jitter = from_seconds(crew->plan->cli->jitter)};
    bot->outbound.random.state = random_next(&seeds);
    bot->inbound.random.state = random_next(&seeds);
    bot->heading = random_between(&bot->random, 0, 2 * PI);
}

void bot_free(Bot *bot) {
    hang_up(bot, cli_now());
    session_free(&bot->session);
    delay_line_free(&bot->outbound);
    delay_line_free(&bot->inbound);
    list_free(&bot->awaited);
    list_free(&bot->says);
    json_decref(bot->events);
    for (int i = 0; i < FRAMES_KEPT; i++)
        list_free(&bot->frames[i].movers);
}

// Returns whether what it holds has changed.
static bool think(Bot *bot, Micros now) {
    Session *session = &bot->session;
    Input *wanted = &bot->crew->wanted;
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
    return bot->first_input +
           from_seconds((double)bot->inputs_planned / bot->crew->plan->input_rate);
}

// Inputs are planned at fixed times. Those that are overdue are sent as one, but each one's latency
// still counts from its planned time.
static Micros send_inputs(Bot *bot, Micros now) {
    Crew *crew = bot->crew;
    if (next_input(bot) > now)
        return next_input(bot);
    bool changed = think(bot, now);
    crew->tally.inputs_sent += changed;
    if (!changed && now - bot->last_sampled >= SAMPLE_EVERY) {
        session_repeat_input(&bot->session);
        changed = true;
    }
    bot->last_sampled = changed ? now : bot->last_sampled;
    for (; next_input(bot) <= now; bot->inputs_planned++) {
        histogram_record(&crew->tally.lag, now - next_input(bot));
        give_up_on(bot, bot->awaited.count == MAX_AWAITED, now);
        if (changed)
            list_push(&bot->awaited, (Pending){bot->session.input.serial, next_input(bot)});
        crew->census.awaited += changed;
    }
    return next_input(bot);
}

static void take_seat(Bot *bot, Micros now) {
    Crew *crew = bot->crew;
    set_seated(bot, true);
    crew->tally.joins++;
    crew->tally.joined += !bot->has_joined;
    bot->has_joined = true;
    bot->inputs_planned = 0;
    bot->first_input =
        now + (crew->plan->input_rate > 0
                   ? from_seconds(random_between(&bot->random, 0, 1) / crew->plan->input_rate)
                   : 0);
    bot->next_change =
        bot->behaviour->stalls || bot->behaviour->churns ? now + a_few_seconds(bot) : FOREVER;
    if (crew->plan->view > 0 && !bot->is_audited && bot->session.replica.context.mover) {
        json_t *command =
            json_pack("{sssssf}", "op", "view", "follow", "me", "radius", crew->plan->view / 2);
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

static bool is_wanted(const Bot *bot) {
    return bot->index < bot->crew->orders.clients;
}

static const LinkHooks link_hooks = {on_open, on_message, on_failure};

static void move_on_if_sent(Bot *bot, Micros now) {
    Crew *crew = bot->crew;
    Address next;
    if (!session_moves_on(&bot->session, &crew->plan->cli->address, &next, now))
        return;
    Link *link = daemons_dial(crew->run, &crew->loop, &next, &link_hooks, bot);
    if (!link) {
        on_failure(bot, "");
        return;
    }
    link_close(bot->link);
    bot->link = link;
    bot->is_moving = bot->session.state != SESSION_IDLE || bot->leave_request;
}

static Micros connect_when_due(Bot *bot, Micros now) {
    Crew *crew = bot->crew;
    if (bot->has_quit || crew->orders.phase != PHASE_RUNNING || !is_wanted(bot))
        return FOREVER;
    if (now < bot->next_change || crew->connecting * crew->run->crews.count >= MAX_CONNECTING)
        return bot->next_change;
    crew->tally.attempts++;
    bot->link = link_open(&crew->loop, &crew->plan->cli->address, crew->run->address->ai_addr,
                          &link_hooks, bot);
    bot->is_moving = false;
    crew->census.links += bot->link != NULL;
    set_connecting(bot, true);
    if (!bot->link)
        quit(bot, "no descriptor or port is left for another connection; see ulimit -n");
    return FOREVER;
}

// Returns when its next input is due.
static Micros live(Bot *bot, Micros now) {
    const Crew *crew = bot->crew;
    const Session *session = &bot->session;
    if (!bot->is_seated && session->state == SESSION_JOINED && session->replica.in_step)
        take_seat(bot, now);
    if (bot->is_seated)
        ask_strength(bot, now);
    bool is_time = bot->is_seated && now >= bot->next_change,
         plays_on = crew->orders.phase == PHASE_RUNNING && is_wanted(bot);
    if (bot->behaviour->stalls && (plays_on ? is_time : bot->is_stalled))
        set_stalled(bot, !bot->is_stalled, now);
    // A bot that goes early stops pushing first, and leaves once its last input has been confirmed.
    bool is_leaving =
        crew->orders.phase == PHASE_LEAVING ||
        (((bot->behaviour->churns && is_time) || !is_wanted(bot)) && !bot->awaited.count);
    if (session->state == SESSION_ENDED)
        quit(bot, session->ending);
    else if (bot->leave_request && !session->unanswered.count)
        hang_up(bot, now);
    else if (is_leaving && !bot->leave_request && session->state != SESSION_JOINING)
        leave(bot, now);
    else if (bot->is_seated && !is_time && !bot->leave_request && plays_on &&
             bot->behaviour->think && crew->plan->input_rate > 0)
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
    move_on_if_sent(bot, now);
    due = sooner(due, session_work(&bot->session, now));
    for (; delay_line_take(&bot->outbound, now, &message); list_free(&message.body))
        link_send(bot->link, message.request, message.body.items, message.body.count);
    due = sooner(due, sooner(delay_line_due(&bot->inbound), delay_line_due(&bot->outbound)));
    return bot->is_seated ? sooner(due, bot->next_change) : due;
}
