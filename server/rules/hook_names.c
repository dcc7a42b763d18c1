#include "server/rules/hook_names.h"

const char *const hook_names[HOOK_COUNT] = {
    [EVENT_START] = "on_start",     [HOOK_TICK] = "on_tick",    [EVENT_JOIN] = "on_join",
    [EVENT_LEAVE] = "on_leave",     [EVENT_AWAY] = "on_away",   [EVENT_BACK] = "on_back",
    [EVENT_RENAME] = "on_rename",   [EVENT_CHAT] = "on_chat",   [EVENT_MESSAGE] = "on_message",
    [EVENT_CONTACT] = "on_contact", [EVENT_ENTER] = "on_enter", [EVENT_EXIT] = "on_exit",
    [EVENT_LOST] = "on_lost",       [EVENT_TIMER] = "on_timer", [EVENT_EXPIRED] = "on_expired",
    [EVENT_BREAK] = "on_break",     [EVENT_INPUT] = "on_input", [EVENT_TEAM] = "on_team",
    [HOOK_ADMIT] = "on_admit",      [HOOK_BOARD] = "on_board",  [EVENT_SEPARATE] = "on_separate",
};
