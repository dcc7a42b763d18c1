#include "server/rules/sandbox.h"

#include <lauxlib.h>
#include <stdio.h>

#include "base/buffer.h"

enum { STEPS_A_LOOK = 64, FRAMES_SHOWN = 6, DEEPEST_LOOK = 50 };

// A longer gap between two readings of the clock may mean that the machine stalled, and not the
// script. So the first such gap is not counted.
#define MAX_GAP (20 * MILLISECOND)

static void on_steps(lua_State *lua, lua_Debug *activation);

static void look_every(const Sandbox *sandbox, int steps) {
    lua_sethook(sandbox->lua, on_steps, LUA_MASKCOUNT, steps);
}

// Passing a limit is allowed until the next instruction, where the error can name its line.
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    Sandbox *sandbox = context;
    size_t held = block ? old_size : 0;
    if (size > held) {
        sandbox->has_long_string |=
            !block && old_size == LUA_TSTRING && size > MAX_LUA_STRING_BYTES + 64;
        if (sandbox->lua &&
            (sandbox->has_long_string || sandbox->bytes + size - held > MAX_LUA_BYTES))
            look_every(sandbox, 1);
        if (size - held > 2 * (size_t)MAX_LUA_BYTES - sandbox->bytes)
            return NULL;
    }
    void *moved = size ? realloc(block, size) : (free(block), NULL);
    if (moved || !size)
        sandbox->bytes += size - held;
    return moved;
}

void sandbox_spend(lua_State *lua, double steps) {
    Sandbox *sandbox = sandbox_of(lua);
    Micros now = clock_read(sandbox->clock);
    sandbox->left.steps -= steps;
    Micros gap = now - sandbox->last_look;
    sandbox->left.time -= sandbox->left.was_forgiven ? gap : sooner(gap, MAX_GAP);
    sandbox->left.was_forgiven |= gap > MAX_GAP;
    sandbox->last_look = now;
    if (!sandbox->overrun && (sandbox->left.steps < 0 || sandbox->left.time < 0))
        sandbox->overrun = "the rules ran past their budget of time";
    if (!sandbox->overrun)
        return;
    // The count hook now fires at every instruction, so a pcall that catches this error gets
    // another at once.
    look_every(sandbox, 1);
    lua_pushstring(lua, sandbox->overrun);
    lua_error(lua);
}

static void on_steps(lua_State *lua, lua_Debug *activation) {
    (void)activation;
    Sandbox *sandbox = sandbox_of(lua);
    if (lua_gethookcount(lua) == 1 && !sandbox->overrun) {
        if (sandbox->bytes > MAX_LUA_BYTES)
            lua_gc(lua, LUA_GCCOLLECT);
        sandbox->overrun = sandbox->has_long_string ? "a string is past the limit of 256 KiB"
                           : sandbox->bytes > MAX_LUA_BYTES
                               ? "the rules are past their limit of 32 MiB of memory"
                               : NULL;
        look_every(sandbox, STEPS_A_LOOK);
    }
    sandbox_spend(lua, STEPS_A_LOOK);
}

// Finds the next Lua function on the stack, from `*level` outwards.
static bool next_frame(lua_State *lua, int *level, lua_Debug *frame) {
    while (*level < DEEPEST_LOOK && lua_getstack(lua, (*level)++, frame)) {
        lua_getinfo(lua, "Slnt", frame);
        if (frame->currentline > 0)
            return true;
    }
    return false;
}

// On one line, as the log wants it: "in award, from game.lua:9 in on_join".
static void write_traceback(lua_State *lua, Buffer *out) {
    const char *entry = sandbox_of(lua)->entry;
    lua_Debug frame, outer;
    int level = 0, shown = 0;
    bool has_more = next_frame(lua, &level, &outer), is_entry = false;
    for (; has_more && shown < FRAMES_SHOWN; shown++) {
        frame = outer;
        has_more = next_frame(lua, &level, &outer);
        is_entry = entry && !has_more && !frame.istailcall;
        if (shown)
            buffer_printf(out, ", from %s:%d ", frame.short_src, frame.currentline);
        if (is_entry || frame.name)
            buffer_printf(out, "in %.40s", is_entry ? entry : frame.name);
        else if (frame.linedefined)
            buffer_printf(out, "in the function at line %d", frame.linedefined);
        else if (shown || has_more)
            buffer_add_text(out, "at the top level");
    }
    if (entry && !is_entry)
        buffer_printf(out, "%s%s %s", has_more ? ", ..." : "", shown ? ", from" : "in", entry);
}

// It may be that of another file: a module's syntax error, or an `error` with a level.
static bool has_place(const char *text, const char *file) {
    const char *suffix = strstr(text, ".lua:");
    return strncmp(text, file, strlen(file)) == 0 ||
           (suffix && !memchr(text, ' ', (size_t)(suffix - text)));
}

// Gives the error the place of the innermost Lua function, unless it has one, and a traceback.
static int place_error(lua_State *lua) {
    const char *text = lua_isstring(lua, 1) ? lua_tostring(lua, 1) : "an error that is not text";
    char place[LUA_IDSIZE + 16] = "", message[ERROR_MESSAGE_BYTES];
    lua_Debug frame;
    if (next_frame(lua, &(int){0}, &frame) && !has_place(text, frame.short_src))
        snprintf(place, sizeof place, "%s:%d: ", frame.short_src, frame.currentline);
    Buffer trace = {0};
    write_traceback(lua, &trace);
    snprintf(message, sizeof message, trace.count ? "%s%.450s (%s)" : "%s%s%s", place, text,
             buffer_text(&trace));
    list_free(&trace);
    lua_pushstring(lua, message);
    return 1;
}

bool sandbox_run(Sandbox *sandbox, const char *entry, lua_CFunction body, void *context,
                 Budget *budget, Error *error) {
    lua_State *lua = sandbox->lua;
    sandbox->entry = entry;
    sandbox->left = *budget;
    sandbox->last_look = clock_read(sandbox->clock);
    sandbox->overrun = NULL;
    sandbox->has_long_string = false;
    look_every(sandbox, STEPS_A_LOOK);
    lua_pushcfunction(lua, place_error);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, context);
    int status = lua_pcall(lua, 1, 0, 1);
    if (status == LUA_ERRMEM)
        sandbox->overrun = "the rules are past their limit of 32 MiB of memory";
    if (status == LUA_ERRMEM)
        error_set(error, ERROR_BAD_REQUEST, "%s (in %s)", sandbox->overrun,
                  entry ? entry : "the file");
    else if (status != LUA_OK)
        error_set(error, ERROR_BAD_REQUEST, "%s", lua_tostring(lua, -1));
    lua_settop(lua, 0);
    *budget = sandbox->left;
    return status == LUA_OK;
}

void sandbox_open(Sandbox *sandbox, Clock clock, void *owner) {
    *sandbox = (Sandbox){.owner = owner, .clock = clock};
    sandbox->lua = lua_newstate(allocate, sandbox);
    if (!sandbox->lua)
        abort();
    *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
}

void sandbox_close(Sandbox *sandbox) {
    lua_State *lua = sandbox->lua;
    sandbox->lua = NULL;
    lua_close(lua);
}
