#include "client/load/framing.h"

#include "proto/schema/limits.h"
#include "proto/wire/messages.h"

static const Frame incomplete = {.kind = FRAME_INCOMPLETE};
static const Frame stranger = {FRAME_FAILURE, .body = "the peer is not a Jostle daemon"};

static uint64_t big_endian_at(const char *bytes, size_t count) {
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static void add_big_endian(Buffer *out, int count, uint64_t value) {
    while (count--)
        buffer_add_byte(out, (uint8_t)(value >> 8 * count));
}

// nanomsg

enum { GREETING_BYTES = 8, LENGTH_BYTES = 8, ID_BYTES = 4 };

static void tcp_greet(const Address *address, Buffer *out) {
    (void)address;
    buffer_add(out, "\0SP\0\0\x30\0\0", GREETING_BYTES);
}

static Frame tcp_read_greeting(const char *bytes, size_t length) {
    if (length < GREETING_BYTES)
        return incomplete;
    return memcmp(bytes, "\0SP\0\0\x31\0\0", GREETING_BYTES) == 0
               ? (Frame){.kind = FRAME_GREETING, .used = GREETING_BYTES}
               : stranger;
}

static Frame tcp_read(const char *bytes, size_t length) {
    if (length < LENGTH_BYTES)
        return incomplete;
    uint64_t size = big_endian_at(bytes, LENGTH_BYTES);
    if (size < ID_BYTES || size > ID_BYTES + MAX_MESSAGE_BYTES)
        return stranger;
    if (length - LENGTH_BYTES < size)
        return incomplete;
    return (Frame){FRAME_MESSAGE, LENGTH_BYTES + size,
                   (uint32_t)big_endian_at(bytes + LENGTH_BYTES, ID_BYTES) & ~LAST_ROUTE_WORD,
                   bytes + LENGTH_BYTES + ID_BYTES, size - ID_BYTES};
}

static void tcp_write(Frame frame, Buffer *out) {
    add_big_endian(out, LENGTH_BYTES, ID_BYTES + frame.length);
    add_big_endian(out, ID_BYTES, frame.request | LAST_ROUTE_WORD);
    buffer_add(out, frame.body, frame.length);
}

// WebSocket (RFC 6455). The daemon sends each message in one frame.

enum { FINAL = 0x80, MASKED = 0x80, TEXT = 1, BINARY = 2, CLOSE = 8, PING = 9, PONG = 10 };

enum { LENGTH_IN_2_BYTES = 126, LENGTH_IN_8_BYTES = 127, MAX_GREETING_BYTES = 8192 };

static void ws_greet(const Address *address, Buffer *out) {
    buffer_printf(
        out,
        "GET /ws HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: am9zdGxlIGxvYWQgdGVzdA==\r\nSec-WebSocket-Version: 13\r\n\r\n",
        address_format(address, "", (char[ADDRESS_TEXT_BYTES]){0}));
}

static Frame ws_read_greeting(const char *bytes, size_t length) {
    static const char accepted[] = "HTTP/1.1 101";
    const char *end = memmem(bytes, length, "\r\n\r\n", 4);
    if (length > MAX_GREETING_BYTES ||
        memcmp(bytes, accepted, length < strlen(accepted) ? length : strlen(accepted)) != 0)
        return (Frame){FRAME_FAILURE,
                       .body = "the peer refused a WebSocket; is that the web port?"};
    return end ? (Frame){.kind = FRAME_GREETING, .used = (size_t)(end + 4 - bytes)} : incomplete;
}

static Frame ws_read(const char *bytes, size_t length) {
    if (length < 2)
        return incomplete;
    uint8_t first = (uint8_t)bytes[0], code = (uint8_t)bytes[1];
    size_t head = code == LENGTH_IN_2_BYTES ? 4 : code == LENGTH_IN_8_BYTES ? 10 : 2;
    if (length < head)
        return incomplete;
    uint64_t size = head > 2 ? big_endian_at(bytes + 2, head - 2) : code;
    if (first == (FINAL | CLOSE))
        return (Frame){FRAME_FAILURE, .body = "the daemon closed the connection"};
    if (!(first & FINAL) || code & MASKED || size > MAX_MESSAGE_BYTES)
        return stranger;
    return length - head < size ? incomplete
                                : (Frame){first == (FINAL | PING) ? FRAME_PING : FRAME_MESSAGE,
                                          head + size, 0, bytes + head, size};
}

// The mask is zero. Masking protects proxies from scripts in a browser, and this is no browser.
static void ws_write(Frame frame, Buffer *out) {
    int width = frame.length < LENGTH_IN_2_BYTES ? 0 : frame.length <= UINT16_MAX ? 2 : 8;
    buffer_add_byte(out, FINAL | (frame.kind == FRAME_PING ? PONG
                                  : *frame.body == '{'     ? TEXT
                                                           : BINARY));
    buffer_add_byte(out, (uint8_t)(MASKED | (!width       ? frame.length
                                             : width == 2 ? LENGTH_IN_2_BYTES
                                                          : LENGTH_IN_8_BYTES)));
    add_big_endian(out, width, frame.length);
    add_big_endian(out, 4, 0);
    buffer_add(out, frame.body, frame.length);
}

const Framing framings[] = {
    [SCHEME_TCP] = {tcp_greet, tcp_read_greeting, tcp_read, tcp_write},
    [SCHEME_WS] = {ws_greet, ws_read_greeting, ws_read, ws_write},
};
