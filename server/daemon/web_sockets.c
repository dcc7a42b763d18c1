// WebSocket messages, in and out.
#include "server/daemon/host.h"
#include "server/daemon/web.h"

// nanomsg's connection ids use 31 bits. A WebSocket's has the 32nd set, so the two never clash.
#define WEB_ID_BIT 0x80000000U

enum {
    WINDOW_BYTES = 256 * 1024,
    MAX_QUEUED_BYTES = 2 * MAX_MESSAGE_BYTES,   // past this, as with nanomsg, a message is dropped
    MAX_INCOMING_BYTES = 2 * MAX_COMMAND_BYTES, // up to this, a command too large gets an answer
};

// Each connection is bounded, but there may be thousands.
#define MAX_BYTES_HELD ((size_t)256 << 20)

bool web_account(struct lws *wsi, WebSocket *socket) {
    WebPort *port = web_port_of(wsi);
    size_t before = socket->bytes_held;
    socket->bytes_held = socket->incoming.capacity + socket->queue.capacity + socket->unsent;
    port->bytes_held += socket->bytes_held - before;
    return socket->bytes_held <= before || port->bytes_held <= MAX_BYTES_HELD;
}

static void drop(WebSocket *socket) {
    socket->is_dead = true;
    lws_set_timeout(socket->wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
}

_Static_assert(LWS_PRE <= SEND_HEADROOM, "libwebsockets writes a frame's header before its body");

static void write_in_place(WebSocket *socket, unsigned char *body, size_t length) {
    if (lws_write(socket->wsi, body, length, *body == '{' ? LWS_WRITE_TEXT : LWS_WRITE_BINARY) < 0)
        drop(socket);
    socket->unsent = lws_partial_buffered(socket->wsi) ? length : 0;
}

static void write_message(WebSocket *socket, const void *body, size_t length) {
    Buffer *frame = &web_port_of(socket->wsi)->outgoing;
    list_resize(frame, LWS_PRE);
    buffer_add(frame, body, length);
    write_in_place(socket, (unsigned char *)frame->items + LWS_PRE, length);
}

// A room's snapshots go out in the order in which its clients came, and none of those is in the
// cache. There is time to fetch the next during a system call.
static void prefetch_after(const WebPort *port, const WebSocketEntry *entry) {
    enum { WSI_BYTES = 768 }; // about libwebsockets' own record

    if (entry + 2 >= port->sockets.items + port->sockets.count)
        return;
    memory_prefetch(entry[1].socket->wsi, WSI_BYTES);
    memory_prefetch(entry[2].socket, sizeof(WebSocket));
}

// Asking to be called back costs two system calls, so it is done only once the socket is full.
static bool send_or_queue(const Route *route, const void *body, size_t length, bool has_headroom) {
    const WebPort *port = route->transport->context;
    const WebSocketEntry *entry = list_find_id(&port->sockets, route->connection);
    WebSocket *socket = entry ? entry->socket : NULL;
    if (!socket || socket->is_dead)
        return false;
    prefetch_after(port, entry);
    if (!socket->queue.count && !lws_partial_buffered(socket->wsi)) {
        if (has_headroom)
            write_in_place(socket, (unsigned char *)body, length);
        else
            write_message(socket, body, length);
    } else if (socket->queue.count + length <= MAX_QUEUED_BYTES) {
        buffer_add_sized(&socket->queue, body, length);
        lws_callback_on_writable(socket->wsi);
    } else {
        return false;
    }
    if (!web_account(socket->wsi, socket))
        drop(socket);
    return !socket->is_dead;
}

static bool send_message(const Route *route, const void *body, size_t length) {
    return send_or_queue(route, body, length, false);
}

static bool send_in_place(const Route *route, void *body, size_t length) {
    return send_or_queue(route, body, length, true);
}

Transport web_sockets_transport(WebPort *port) {
    return (Transport){.send = send_message,
                       .send_in_place = send_in_place,
                       .context = port,
                       .reports_disconnects = true,
                       .window_bytes = WINDOW_BYTES};
}

int web_socket_drain(WebSocket *socket) {
    Buffer *queue = &socket->queue;
    Reader rest = reader_of(queue->items, queue->count);
    while (reader_left(&rest) && !socket->is_dead && !lws_partial_buffered(socket->wsi)) {
        Reader message = read_sized(&rest);
        write_message(socket, message.at, reader_left(&message));
    }
    queue->count = (uint32_t)reader_left(&rest);
    if (!queue->count) {
        list_free(queue);
        web_account(socket->wsi, socket);
        return 0;
    }
    memmove(queue->items, rest.at, queue->count);
    lws_callback_on_writable(socket->wsi);
    return socket->is_dead ? -1 : 0;
}

static int hang_up(WebSocket *socket, enum lws_close_status status, const char *why) {
    socket->is_dead = true;
    lws_close_reason(socket->wsi, status, (unsigned char *)why, strlen(why));
    return -1;
}

int web_socket_opened(struct lws *wsi, WebSocket *socket) {
    WebPort *port = web_port_of(wsi);
    socket->wsi = wsi;
    socket->opened = clock_now();
    socket->source = web_source_of(wsi);
    if (port->sockets.count == MAX_CONNECTIONS)
        return hang_up(socket, LWS_CLOSE_STATUS_POLICY_VIOLATION,
                       "the daemon is at its limit of connections");
    do
        socket->id = ++port->last_id | WEB_ID_BIT;
    while (list_find_id(&port->sockets, socket->id));
    uint32_t position = list_seek_id(&port->sockets, socket->id);
    list_insert(&port->sockets, position, (WebSocketEntry){socket->id, socket});
    return 0;
}

int web_socket_receive(WebSocket *socket, const void *bytes, size_t length) {
    WebPort *port = web_port_of(socket->wsi);
    Buffer *message = &socket->incoming;
    if (socket->is_dead)
        return -1;
    if (message->count + length > MAX_INCOMING_BYTES)
        return hang_up(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE,
                       "a command is limited to 65536 bytes");
    bool ends = lws_is_final_fragment(socket->wsi), is_whole = ends && !message->count;
    if (!is_whole)
        buffer_add(message, bytes, length);
    if (!ends)
        return web_account(socket->wsi, socket) ? 0 : -1;
    socket->has_spoken = true;
    service_receive(
        port->service,
        &(Route){.transport = &port->transport, .connection = socket->id, .source = socket->source},
        is_whole ? bytes : message->items, is_whole ? length : message->count);
    list_free(message);
    web_account(socket->wsi, socket);
    return 0;
}

uint32_t web_port_hang_up_on_mute(WebPort *port, Micros opened_before) {
    uint32_t count = 0;
    list_each (entry, &port->sockets) {
        if (!entry->socket->has_spoken && !entry->socket->is_dead &&
            entry->socket->opened < opened_before) {
            drop(entry->socket);
            count++;
        }
    }
    return count;
}

void web_socket_closed(struct lws *wsi, WebSocket *socket) {
    WebPort *port = web_port_of(wsi);
    if (!socket)
        return;
    if (socket->id) {
        uint32_t position = list_position_of_id(&port->sockets, socket->id);
        list_remove(&port->sockets, position);
        service_disconnect(port->service, socket->id);
    }
    if (socket->download)
        web_download_abandon(socket->download);
    list_free(&socket->incoming);
    list_free(&socket->queue);
    port->bytes_held -= socket->bytes_held;
    *socket = (WebSocket){0};
}
