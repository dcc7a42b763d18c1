// Bytes to write, and bytes to read. Numbers are little-endian, or varints of seven bits a byte.
#pragma once

#include <stdbool.h>

#include "base/memory.h"

typedef LIST(char) Buffer;

static inline void buffer_add(Buffer *buffer, const void *bytes, size_t length) {
    if (!buffer->items || buffer->count + length >= buffer->capacity)
        buffer->items =
            memory_grow(buffer->items, &buffer->capacity, buffer->count + length + 1, 1);
    if (length)
        memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += (uint32_t)length;
}

static inline void buffer_add_byte(Buffer *buffer, uint8_t byte) {
    list_push(buffer, (char)byte);
}

static inline void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

static inline bool buffers_equal(const Buffer *a, const Buffer *b) {
    return a->count == b->count && (!a->count || memcmp(a->items, b->items, a->count) == 0);
}

void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_add_varint(Buffer *buffer, uint64_t value);
void buffer_add_double(Buffer *buffer, double value);

// The contents with a NUL after them, which is not counted.
char *buffer_text(Buffer *buffer);

// Past the end it gives zeros and stays `failed`, so a parser need only check once.
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} Reader;

static inline Reader reader_of(const void *bytes, size_t length) {
    return (Reader){bytes, length ? (const uint8_t *)bytes + length : bytes, false};
}

static inline size_t reader_left(const Reader *reader) {
    return (size_t)(reader->end - reader->at);
}

uint8_t read_byte(Reader *reader);
uint64_t read_varint(Reader *reader);
uint32_t read_varint32(Reader *reader);
double read_double(Reader *reader);

// A varint length, and that many bytes.
Reader read_sized(Reader *reader);
void buffer_add_sized(Buffer *buffer, const void *bytes, size_t length);

// Sized text. One that does not fit, has a NUL or is not UTF-8 fails the reader.
void read_sized_text(Reader *reader, char *text, size_t size);

static inline void buffer_add_sized_text(Buffer *buffer, const char *text) {
    buffer_add_sized(buffer, text, strlen(text));
}

// All 64 bits, which are too many for a varint.
uint64_t read_word64(Reader *reader);
void buffer_add_word64(Buffer *buffer, uint64_t bits);
