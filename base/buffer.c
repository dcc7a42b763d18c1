#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void buffer_printf(Buffer *buffer, const char *format, ...) {
    for (size_t room = 128;;) {
        list_reserve(buffer, buffer->count + room);
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->items + buffer->count, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            return;
        if ((size_t)length < room) {
            buffer->count += (uint32_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void buffer_add_varint(Buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_add_byte(buffer, (uint8_t)(value | 0x80));
    buffer_add_byte(buffer, (uint8_t)value);
}

void buffer_add_word64(Buffer *buffer, uint64_t bits) {
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(bits >> 8 * i);
    buffer_add(buffer, bytes, sizeof bytes);
}

void buffer_add_double(Buffer *buffer, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    buffer_add_word64(buffer, bits);
}

void buffer_add_sized(Buffer *buffer, const void *bytes, size_t length) {
    buffer_add_varint(buffer, length);
    buffer_add(buffer, bytes, length);
}

char *buffer_text(Buffer *buffer) {
    buffer_add_byte(buffer, 0);
    buffer->count--;
    return buffer->items;
}

uint8_t read_byte(Reader *reader) {
    if (reader->at != reader->end)
        return *reader->at++;
    reader->failed = true;
    return 0;
}

uint64_t read_varint(Reader *reader) {
    uint64_t value = 0;
    // A varint has at most eight bytes. Those hold 56 bits, which covers every integer that
    // JavaScript can represent exactly.
    for (int shift = 0; shift < 56; shift += 7) {
        uint8_t byte = read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

uint32_t read_varint32(Reader *reader) {
    uint64_t value = read_varint(reader);
    reader->failed |= value > UINT32_MAX;
    return (uint32_t)value;
}

uint64_t read_word64(Reader *reader) {
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++)
        bits |= (uint64_t)read_byte(reader) << 8 * i;
    return bits;
}

double read_double(Reader *reader) {
    uint64_t bits = read_word64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

Reader read_sized(Reader *reader) {
    uint64_t length = read_varint(reader);
    if (reader->failed || length > reader_left(reader)) {
        reader->failed = true;
        return (Reader){reader->end, reader->end, true};
    }
    reader->at += length;
    return (Reader){reader->at - length, reader->at, false};
}

void read_sized_text(Reader *reader, char *text, size_t size) {
    Reader bytes = read_sized(reader);
    size_t length = reader_left(&bytes);
    reader->failed |= length >= size;
    length = reader->failed ? 0 : length;
    if (length)
        memcpy(text, bytes.at, length);
    text[length] = '\0';
    if (strlen(text) != length || !text_is_utf8(text)) {
        reader->failed = true;
        text[0] = '\0';
    }
}
