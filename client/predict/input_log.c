#include "client/predict/input_log.h"

enum { MAX_LOGGED = 512 };

static void drop(InputLog *log, uint32_t position) {
    free(log->items[position].holds);
    list_remove(log, position);
}

bool input_log_add(InputLog *log, const Input *input) {
    uint64_t tick = input->tick;
    if (log->count) {
        LoggedInput last = log->items[log->count - 1];
        if (last.serial == input->serial)
            return false;
        // As in the daemon, no input overtakes an earlier one.
        tick = last.tick > tick ? last.tick : tick;
    }
    if (log->count == MAX_LOGGED)
        drop(log, 1);
    list_push(log, (LoggedInput){input->serial, input->buttons, tick, input->count,
                                 memory_copy(input->holds, input->count * sizeof *input->holds)});
    return true;
}

void input_log_confirm(InputLog *log, uint32_t serial) {
    while (log->count > 1 && !serial_after(log->items[1].serial, serial))
        drop(log, 0);
}

void input_log_free(InputLog *log) {
    while (log->count)
        drop(log, log->count - 1);
    list_free(log);
}
