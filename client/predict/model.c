#include "client/predict/model.h"

#define FORGET_AFTER 20.0 // s

// Keeps the traits of movers that are in view, and were needed lately. Out of view, a change to
// them would be missed.
static void prune(Model *model, double needed_after) {
    uint32_t kept = 0;
    list_each (known, &model->acquaintances) {
        if (known->needed > needed_after && list_find_id(&model->samples, known->id))
            memmove(&model->acquaintances.items[kept++], known, sizeof *known);
        else
            compound_release(known->traits.body.shape);
    }
    model->acquaintances.count = kept;
    kept = 0;
    list_each (drive, &model->drives) {
        if (!drive_is_empty(drive) && (!drive->id || list_find_id(&model->samples, drive->id)))
            model->drives.items[kept++] = *drive;
        else
            free(drive->forces);
    }
    model->drives.count = kept;
}

static void take_traits(Model *model, Reader in) {
    TraitsCoder coder = traits_start_reading(&in);
    for (Traits traits; traits_read(&coder, &traits, &in);) {
        Acquaintance *known = list_find_id(&model->acquaintances, traits.id);
        if (!known)
            continue;
        compound_retain(traits.body.shape);
        compound_release(known->traits.body.shape);
        known->traits = traits;
        known->has_traits = true;
        known->asked = -INFINITY;
    }
    compound_release(coder.shape);
}

static void take_all_drives(Model *model, Reader in) {
    if (read_varint32(&in) != model->scenery.page)
        scenery_clear(&model->scenery);
    drives_release(&model->drives);
    model->is_in_step = drives_decode(&in, &model->drives);
}

// In a new epoch a mover's count of edits starts again.
static void take_context(Model *model, Reader in) {
    SnapshotContext context;
    context_read(&in, &context);
    if (in.failed)
        return;
    if (context.epoch != model->context.epoch)
        prune(model, INFINITY);
    model->context = context;
}

Arrival model_take_snapshot(Model *model, Reader payload, double now) {
    Reader sections[SECTION_END];
    if (!sections_read(payload, sections))
        return (Arrival){0};
    model->tick = read_varint(&sections[SECTION_CLOCK]);
    model->serial = read_varint32(&sections[SECTION_CLOCK]);
    take_context(model, sections[SECTION_CONTEXT]);
    if (sections[SECTION_ALL_DRIVES].at)
        take_all_drives(model, sections[SECTION_ALL_DRIVES]);
    drives_decode(&sections[SECTION_DRIVES], &model->drives);
    if (sections[SECTION_TRAITS].at)
        take_traits(model, sections[SECTION_TRAITS]);
    if (sections[SECTION_SCENERY].at)
        scenery_take_page(&model->scenery, sections[SECTION_SCENERY]);
    for (uint32_t i = 0; sections[SECTION_COOLDOWNS].at && i < MAX_ACTIONS; i++)
        model->ready[i] = read_varint(&sections[SECTION_COOLDOWNS]);
    prune(model, now - FORGET_AFTER);
    return arrival_read(&sections[SECTION_EARLY], model->tick);
}

void model_free(Model *model) {
    prune(model, INFINITY);
    drives_release(&model->drives);
    scenery_clear(&model->scenery);
    list_free(&model->drives);
    list_free(&model->acquaintances);
    list_free(&model->samples);
}

void model_need_traits(Model *model, uint32_t id, double now) {
    uint32_t position = list_seek_id(&model->acquaintances, id);
    if (!list_find_id(&model->acquaintances, id))
        list_insert(&model->acquaintances, position, (Acquaintance){id, .asked = -INFINITY});
    Acquaintance *known = &model->acquaintances.items[position];
    const Drive *drive = list_find_id(&model->drives, id);
    known->needed = now;
    if ((known->has_traits && known->traits.edits == (drive ? drive->edits : 0)) ||
        now - known->asked < ASK_AGAIN_AFTER || model->wanted.count == WIRE_MAX_IDS)
        return;
    known->asked = now;
    model->wanted.ids[model->wanted.count++] = id;
}

const Traits *model_traits(const Model *model, uint32_t id) {
    const Acquaintance *known = list_find_id(&model->acquaintances, id);
    return known && known->has_traits ? &known->traits : NULL;
}
