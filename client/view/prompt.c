// The bottom line while it takes a line of chat, or asks before a reset.
#include "client/view/prompt.h"
#include "base/text.h"
#include "client/view/box.h"
#include "client/view/requests.h"
#include "client/view/terminal.h"

void prompt_open(Viewer *viewer, PromptKind kind) {
    viewer->prompt = (Prompt){.kind = kind};
    if (kind == PROMPT_CHAT)
        terminal_set_typing(true);
}

void prompt_close(Viewer *viewer) {
    if (viewer->prompt.kind == PROMPT_CHAT)
        terminal_set_typing(false);
    viewer->prompt.kind = PROMPT_CLOSED;
}

static void type(Prompt *prompt, uint32_t character) {
    char bytes[MAX_UTF8_BYTES + 1] = {0};
    size_t length = utf8_put(bytes, character), used = strlen(prompt->text);
    if (character_is_printable(character) && text_is_utf8(bytes) &&
        used + length < sizeof prompt->text)
        memcpy(prompt->text + used, bytes, length + 1);
}

static void erase_character(Prompt *prompt) {
    size_t end = strlen(prompt->text);
    while (end && (prompt->text[--end] & 0xc0) == 0x80)
        continue;
    prompt->text[end] = '\0';
}

static void send_line(Viewer *viewer, const char *line) {
    size_t word = strcspn(line, " ");
    const char *rest = line + word + strspn(line + word, " ");
    if (word == 5 && strncmp(line, "/name", word) == 0)
        requests_send(viewer, json_pack("{ssss}", "op", "rename", "name", rest));
    else if (word == 4 && strncmp(line, "/say", word) == 0)
        requests_send(viewer, json_pack("{ssss}", "op", "say", "data", rest));
    else if (*line)
        requests_send(viewer, json_pack("{ssss}", "op", "chat", "text", line));
}

void prompt_paste(Viewer *viewer, uint32_t character) {
    if (viewer->prompt.kind == PROMPT_CHAT)
        type(&viewer->prompt, character == '\n' || character == '\r' ? ' ' : character);
}

bool prompt_take_key(Viewer *viewer, InputEvent key) {
    Prompt *prompt = &viewer->prompt;
    if (prompt->kind == PROMPT_CLOSED)
        return false;
    if (prompt->kind == PROMPT_RESET) {
        // With the kitty protocol, pressing Shift is reported as a key too, and must not count as
        // an answer.
        if (!key.character && key.code < KEY_UP)
            return true;
        if (key.code == 'y')
            requests_send(viewer, json_pack("{ss}", "op", "reset"));
        prompt_close(viewer);
    } else if (key.code == KEY_ENTER) {
        send_line(viewer, prompt->text);
        prompt_close(viewer);
    } else if (key.code == KEY_ESCAPE) {
        prompt_close(viewer);
    } else if (key.code == KEY_BACKSPACE || (key.control && key.code == 'h')) {
        erase_character(prompt);
    } else if (!key.control) {
        type(prompt, key.character);
    }
    return true;
}

bool prompt_draw(Viewer *viewer) {
    Screen *screen = &viewer->screen;
    const Prompt *prompt = &viewer->prompt;
    if (prompt->kind == PROMPT_CLOSED)
        return false;
    int row = screen->rows - 1, end = screen->columns;
    if (prompt->kind == PROMPT_RESET) {
        screen_text(screen, 1, row, end, "Reset the scene for everyone? y for yes", PANEL_WARNING,
                    PANEL_PAPER);
        return true;
    }
    int column = screen_text(screen, 1, row, end, "> ", PANEL_WARNING, PANEL_PAPER);
    const char *tail = prompt->text;
    while (*tail && column + screen_text_width(screen, tail) >= end - 1)
        utf8_take(&tail);
    column = screen_text(screen, column, row, end, tail, PANEL_INK, PANEL_PAPER);
    screen_text(screen, column, row, end,
                *prompt->text ? "_" : "_ a message, /name NAME, or /say TEXT to the rules",
                PANEL_DIM, PANEL_PAPER);
    return true;
}
