#include "client/predict/predictor.h"

#include "client/predict/lead.h"
#include "client/predict/smoothing.h"

// When the snapshots stop, the prediction stops this far beyond the last.
#define MAX_LEAD 1.0 // s

// Until the clock has a few arrivals to go by, inputs are sent this often.
#define EAGER_INTERVAL 0.06 // s

// A contact that a correction moves by less than this is the same one.
#define SAME_CONTACT 0.15 // s

enum { EAGER_STAMPS = 6, CONTACTS_KEPT = 16 };

struct Predictor {
    Model model;
    InputLog inputs;
    Lead lead;
    Rollback rollback;
    Smoothing smoothing;
    Prediction prediction;
    bool is_stale; // the rollback must be run afresh
    double heard, sent, asked_for_scenery;
    TimedContact told[CONTACTS_KEPT];
    uint32_t told_count;
};

Predictor *predictor_create(void) {
    Predictor *predictor = memory_zeroed(1, sizeof *predictor);
    predictor->sent = predictor->asked_for_scenery = -INFINITY;
    return predictor;
}

void predictor_destroy(Predictor *predictor) {
    if (!predictor)
        return;
    model_free(&predictor->model);
    input_log_free(&predictor->inputs);
    rollback_free(&predictor->rollback);
    smoothing_free(&predictor->smoothing);
    list_free(&predictor->prediction.movers);
    list_free(&predictor->prediction.contacts);
    free(predictor);
}

// Whether the room's time passes as ours does, and the player has a say in it.
static bool is_running(const Model *model) {
    const SnapshotContext *context = &model->context;
    return model->is_in_step && context->rate >= MIN_RATE && context->rate <= MAX_RATE &&
           !context->paused && context->speed == NORMAL_SPEED && context->seat != NO_SEAT;
}

Samples *predictor_samples(Predictor *predictor) {
    return &predictor->model.samples;
}

// Each tile is sound by itself, but two may name the same mover.
static void drop_repeats(Samples *samples) {
    uint32_t kept = 0;
    list_each (sample, samples)
        if (!kept || sample->id > samples->items[kept - 1].id)
            samples->items[kept++] = *sample;
    samples->count = kept;
}

void predictor_take_snapshot(Predictor *predictor, Reader payload, double now) {
    Model *model = &predictor->model;
    drop_repeats(&model->samples);
    uint32_t epoch = model->context.epoch;
    Arrival arrival = model_take_snapshot(model, payload, now);
    input_log_confirm(&predictor->inputs, model->serial);
    predictor->is_stale = true;
    predictor->heard = now;
    if (is_running(model) && epoch == model->context.epoch) {
        lead_take_arrival(&predictor->lead, arrival, model->context.rate, now);
        return;
    }
    predictor->lead = (Lead){0};
    list_each (input, &predictor->inputs)
        input->tick = 0;
}

// Before the clock is known, any tick serves that tells the inputs apart and does not delay them.
static double present_tick(Predictor *predictor, double now) {
    const Model *model = &predictor->model;
    return lead_is_known(&predictor->lead)
               ? greater(lead_time(&predictor->lead, now) * model->context.rate, 0)
               : (double)model->tick + (now - predictor->heard) * model->context.rate;
}

static bool needs_scenery(const Predictor *predictor, double now) {
    return predictor->model.is_in_step && !predictor->model.scenery.page &&
           now - predictor->asked_for_scenery > ASK_AGAIN_AFTER;
}

static void add_requests(Predictor *predictor, Input *input, double now) {
    IdSet *wanted = &predictor->model.wanted;
    IndexList ids = {wanted->ids, wanted->count, 0};
    indices_sort_uniquely(&ids);
    wanted->count = ids.count;
    input->predicts = true;
    input->wanted = *wanted;
    wanted->count = 0;
    input->wants_scenery = needs_scenery(predictor, now);
    predictor->asked_for_scenery = input->wants_scenery ? now : predictor->asked_for_scenery;
}

// Only a press can fire a shot, so only then does it matter which movers were drawn ahead.
static void add_shown(const Prediction *prediction, Input *input) {
    input->ahead = prediction->tick;
    input->predicted.count = 0;
    list_each (mover, &prediction->movers)
        if (input->buttons && mover->is_predicted != 0 && input->predicted.count < WIRE_MAX_IDS)
            input->predicted.ids[input->predicted.count++] = (uint32_t)mover->id;
}

void predictor_stamp(Predictor *predictor, Input *input, double now) {
    input->tick = is_running(&predictor->model) ? (uint64_t)present_tick(predictor, now) + 1 : 0;
    if (input->tick)
        lead_note_stamp(&predictor->lead, input->tick, now);
    add_requests(predictor, input, now);
    add_shown(&predictor->prediction, input);
    predictor->sent = now;
    uint32_t logged = predictor->inputs.count;
    if (!input_log_add(&predictor->inputs, input))
        return;
    // A full log drops an input, and so moves those that the rollback has taken.
    bool was_full = predictor->inputs.count == logged;
    predictor->is_stale |= was_full || input->tick < predictor->rollback.tick;
    // A mover that the player takes hold of is simulated from this frame on.
    for (uint32_t i = 0; i < input->count; i++)
        predictor->is_stale |= input->holds[i].mover &&
                               !list_find_id(&predictor->smoothing.shown, input->holds[i].mover);
}

bool predictor_wants_input(const Predictor *predictor, double now) {
    if (predictor->sent == -INFINITY || predictor->model.wanted.count ||
        needs_scenery(predictor, now))
        return true;
    return is_running(&predictor->model) && predictor->lead.stamp_count < EAGER_STAMPS &&
           now - predictor->sent >= EAGER_INTERVAL;
}

static bool was_told(const Predictor *predictor, const TimedContact *contact, double ticks) {
    for (uint32_t i = 0; i < predictor->told_count && i < CONTACTS_KEPT; i++) {
        const TimedContact *told = &predictor->told[i];
        if (told->report.other.kind == contact->report.other.kind &&
            told->report.other.id == contact->report.other.id &&
            fabs((double)told->tick - (double)contact->tick) < ticks)
            return true;
    }
    return false;
}

static void tell_contacts(Predictor *predictor) {
    double ticks = SAME_CONTACT * predictor->model.context.rate;
    list_each (contact, &predictor->rollback.contacts) {
        const Report *report = &contact->report;
        if (was_told(predictor, contact, ticks))
            continue;
        predictor->told[predictor->told_count++ % CONTACTS_KEPT] = *contact;
        list_push(&predictor->prediction.contacts,
                  (PredictedContact){report->other.kind, report->other.id, report->at.x,
                                     report->at.y, report->normal.x, report->normal.y,
                                     report->impulse});
    }
    predictor->rollback.contacts.count = 0;
}

static void choose_movers(Predictor *predictor, double tick, double now) {
    Model *model = &predictor->model;
    Occasion occasion = {&predictor->inputs, &predictor->smoothing.shown,
                         (tick - (double)model->tick) / model->context.rate, now};
    neighbourhood_choose(model, &occasion, &predictor->rollback.movers);
}

static void run_to(Predictor *predictor, double tick) {
    Rollback *rollback = &predictor->rollback;
    if (predictor->is_stale)
        rollback_restart(rollback, &predictor->model, &predictor->inputs);
    rollback_advance(rollback, &predictor->model, &predictor->inputs, (uint64_t)tick + 1);
    if (predictor->is_stale)
        smoothing_correct(&predictor->smoothing, rollback);
    predictor->is_stale = false;
}

const Prediction *predictor_predict(Predictor *predictor, double seen, double now) {
    const Model *model = &predictor->model;
    Prediction *prediction = &predictor->prediction;
    prediction->movers.count = prediction->contacts.count = 0;
    prediction->tick = 0;
    double rate = greater(model->context.rate, 1), tick = (double)model->tick;
    if (is_running(model)) {
        tick = clamp(present_tick(predictor, now), tick, tick + MAX_LEAD * rate);
        if (predictor->is_stale)
            choose_movers(predictor, tick, now);
    }
    if (is_running(model) && lead_is_known(&predictor->lead) && model->scenery.is_complete) {
        run_to(predictor, prediction->tick = tick);
        smoothing_draw(&predictor->smoothing, &predictor->rollback, lesser(seen, tick), rate, now,
                       prediction);
        tell_contacts(predictor);
    } else {
        predictor->smoothing.tracks.count = predictor->smoothing.shown.count = 0;
        predictor->smoothing.drawn = now;
        predictor->is_stale = true;
    }
    const uint64_t *ready = prediction->tick > 0 ? predictor->rollback.ready : model->ready;
    for (uint32_t i = 0; i < MAX_ACTIONS; i++)
        prediction->cooldowns[i] = greater((double)ready[i] - tick, 0) / rate;
    return prediction;
}
