#include "client/load/link.h"

#include "client/load/framing.h"

enum { MAX_QUEUED_BYTES = 256 * 1024 };

// Nothing is kept in it from one call to the next, so a thread's links share it.
static _Thread_local Buffer outgoing;

struct Link {
    uv_tcp_t tcp;
    uv_connect_t connecting;
    const Address *address;
    const LinkHooks *hooks; // NULL once it is closing
    void *owner;
    bool is_open;
    Buffer partial; // the start of a message
};

static uv_stream_t *stream_of(Link *link) {
    return (uv_stream_t *)&link->tcp;
}

static void report_failure(Link *link, const char *why) {
    if (link->hooks)
        link->hooks->on_failure(link->owner, why);
}

static void on_written(uv_write_t *request, int status) {
    (void)status; // the next read reports a broken connection
    free(request);
}

static void write_bytes(Link *link, const char *bytes, size_t length) {
    // This is most of what a bot costs, and send() takes a shorter way than libuv's write().
    uv_os_fd_t descriptor;
    ssize_t written = !uv_stream_get_write_queue_size(stream_of(link)) &&
                              uv_fileno((uv_handle_t *)&link->tcp, &descriptor) == 0
                          ? send(descriptor, bytes, length, MSG_NOSIGNAL)
                          : 0;
    size_t done = written > 0 ? (size_t)written : 0;
    if (done == length)
        return;
    uv_write_t *request = memory_zeroed(1, sizeof *request + length - done);
    uv_buf_t buffer =
        uv_buf_init(memcpy(request + 1, bytes + done, length - done), (unsigned)(length - done));
    if (uv_write(request, stream_of(link), &buffer, 1, on_written) != 0)
        free(request);
}

static bool write_frame(Link *link, Frame frame) {
    if (!link || !link->is_open ||
        uv_stream_get_write_queue_size(stream_of(link)) > MAX_QUEUED_BYTES)
        return false;
    outgoing.count = 0;
    framings[link->address->scheme].write(frame, &outgoing);
    write_bytes(link, outgoing.items, outgoing.count);
    return true;
}

// Returns how many bytes it used, or 0 if it needs more.
static size_t take_message(Link *link, const char *bytes, size_t length) {
    const Framing *framing = &framings[link->address->scheme];
    Frame frame = (link->is_open ? framing->read : framing->read_greeting)(bytes, length);
    link->is_open |= frame.kind == FRAME_GREETING;
    switch (frame.kind) {
    case FRAME_GREETING: link->hooks->on_open(link->owner); break;
    case FRAME_MESSAGE:
        link->hooks->on_message(link->owner, frame.request, frame.body, frame.length);
        break;
    case FRAME_PING: write_frame(link, frame); break;
    case FRAME_FAILURE: report_failure(link, frame.body); break;
    case FRAME_INCOMPLETE: break;
    }
    return frame.used;
}

// Reads never overlap, so a thread's links share one buffer.
static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    static _Thread_local char bytes[64 * 1024];
    (void)handle, (void)suggested;
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    Link *link = stream->data;
    if (count < 0)
        report_failure(link, count == UV_EOF ? "the daemon closed the connection"
                                             : uv_strerror((int)count));
    if (count <= 0)
        return;
    Buffer *partial = &link->partial;
    bool continues = partial->count;
    if (continues)
        buffer_add(partial, buffer->base, (size_t)count);
    const char *bytes = continues ? partial->items : buffer->base;
    size_t length = continues ? partial->count : (size_t)count, at = 0;
    for (size_t used; link->hooks && (used = take_message(link, bytes + at, length - at));)
        at += used;
    if (continues) {
        partial->count = (uint32_t)(length - at);
        memmove(partial->items, bytes + at, partial->count);
    } else if (at < length) {
        buffer_add(partial, bytes + at, length - at);
    }
}

bool link_send(Link *link, uint32_t request, const void *body, size_t length) {
    return write_frame(link, (Frame){FRAME_MESSAGE, 0, request, body, length});
}

void link_set_reading(Link *link, bool reads) {
    if (reads)
        uv_read_start(stream_of(link), on_allocate, on_read);
    else
        uv_read_stop(stream_of(link));
}

static void on_connect(uv_connect_t *request, int status) {
    Link *link = request->handle->data;
    if (status < 0 || !link->hooks) {
        report_failure(link, uv_strerror(status));
        return;
    }
    outgoing.count = 0;
    framings[link->address->scheme].greet(link->address, &outgoing);
    write_bytes(link, outgoing.items, outgoing.count);
    link_set_reading(link, true);
}

Link *link_open(uv_loop_t *loop, const Address *address, const struct sockaddr *resolved,
                const LinkHooks *hooks, void *owner) {
    Link *link = memory_zeroed(1, sizeof *link);
    uv_tcp_init(loop, &link->tcp);
    uv_tcp_nodelay(&link->tcp, true);
    link->tcp.data = link;
    link->address = address;
    link->hooks = hooks;
    link->owner = owner;
    if (uv_tcp_connect(&link->connecting, &link->tcp, resolved, on_connect) == 0)
        return link;
    link_close(link);
    return NULL;
}

static void on_closed(uv_handle_t *handle) {
    Link *link = handle->data;
    list_free(&link->partial);
    free(link);
}

void link_mute(Link *link) {
    link->hooks = NULL;
    link->is_open = false;
    link_set_reading(link, false);
}

void link_close(Link *link) {
    if (!link)
        return;
    link->hooks = NULL;
    uv_close((uv_handle_t *)&link->tcp, on_closed);
}

void link_end_thread(void) {
    list_free(&outgoing);
}
