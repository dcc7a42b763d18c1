// Sends the files of --www. The loop never waits for the disk: libuv's pool opens a file and reads
// it, a piece at a time, and the next piece is read only once the socket has taken the last.
#include <inttypes.h>
#include <unistd.h>

#include "server/daemon/reserve.h"
#include "server/daemon/web.h"
#include "server/daemon/www.h"

enum { PIECE_BYTES = 64 * 1024, MAX_DOWNLOADS = 512, MAX_DOWNLOADS_OF_SOURCE = 128 };

struct Download {
    uv_work_t work; // first, so that its callbacks can find the rest
    WebPort *port;
    struct lws *wsi; // NULL once the connection has closed
    uint32_t source;
    bool is_reading;

    // The pool's, while it is reading
    char *path, *query;
    HeaderValue range, if_range, if_none_match;
    bool wants_body, has_begun;
    int descriptor;
    uint64_t offset, end;
    Buffer piece;
};

static void write_head(Download *download, const char *status, const char *type, uint64_t length,
                       Buffer *headers) {
    web_write_head(status, type, length, buffer_text(headers), &download->piece);
}

static void write_file_head(Download *download, const WwwFile *file) {
    Buffer headers = {0};
    buffer_printf(&headers, "ETag: %s\r\nAccept-Ranges: bytes\r\n", file->etag);
    bool is_same_file = !*download->if_range || strcmp(download->if_range, file->etag) == 0,
         is_cached = strstr(download->if_none_match, file->etag) ||
                     strcmp(download->if_none_match, "*") == 0;
    uint64_t start, end;
    RangeKind range = www_range(is_same_file ? download->range : "", file->size, &start, &end);
    if (is_cached) {
        write_head(download, "304 Not Modified", file->type, file->size, &headers);
    } else if (range == RANGE_BEYOND) {
        buffer_printf(&headers, "Content-Range: bytes */%" PRIu64 "\r\n", file->size);
        write_head(download, "416 Range Not Satisfiable", PLAIN_TEXT, 0, &headers);
    } else {
        if (range == RANGE_PART)
            buffer_printf(&headers, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64 "\r\n",
                          start, end - 1, file->size);
        write_head(download, range == RANGE_PART ? "206 Partial Content" : "200 OK", file->type,
                   end - start, &headers);
        download->offset = start;
        download->end = download->wants_body ? end : start;
    }
    list_free(&headers);
}

// The way to a folder's slash is relative, so that it holds behind a proxy's prefix.
static void begin(Download *download) {
    static const char missing[] = "There is no such file.\n";
    WwwFile file = www_open(download->port->www, download->path);
    download->has_begun = true;
    download->descriptor = file.descriptor;
    Buffer headers = {0};
    if (file.kind == WWW_FILE) {
        write_file_head(download, &file);
    } else if (file.kind == WWW_FOLDER) {
        buffer_printf(&headers, "Location: ./%s/%s\r\n", strrchr(download->path, '/') + 1,
                      download->query);
        write_head(download, "302 Found", PLAIN_TEXT, 0, &headers);
    } else {
        write_head(download, "404 Not Found", PLAIN_TEXT, strlen(missing), &headers);
        buffer_add_text(&download->piece, download->wants_body ? missing : "");
    }
    list_free(&headers);
}

// On the pool's thread. A file that has shrunk ends early, and the client sees that it did.
static void read_piece(uv_work_t *work) {
    Download *download = (Download *)work;
    Buffer *piece = &download->piece;
    if (!download->has_begun)
        begin(download);
    uint64_t left = download->end - download->offset;
    size_t wanted = left < PIECE_BYTES ? (size_t)left : PIECE_BYTES;
    list_reserve(piece, piece->count + wanted);
    ssize_t got = wanted ? pread(download->descriptor, piece->items + piece->count, wanted,
                                 (off_t)download->offset)
                         : 0;
    piece->count += got > 0 ? (uint32_t)got : 0;
    download->offset = got > 0 ? download->offset + (uint64_t)got : download->end;
}

static void free_download(Download *download) {
    list_remove_value(&download->port->downloads, download);
    if (download->descriptor >= 0)
        close(download->descriptor);
    list_free(&download->piece);
    free(download->path);
    free(download->query);
    free(download);
}

static void on_piece(uv_work_t *work, int status UNUSED) {
    Download *download = (Download *)work;
    download->is_reading = false;
    if (download->wsi)
        lws_callback_on_writable(download->wsi);
    else
        free_download(download);
}

static void start_reading(Download *download) {
    download->is_reading = true;
    download->piece.count = 0;
    lws_set_timeout(download->wsi, PENDING_TIMEOUT_HTTP_CONTENT, ANSWER_SECONDS);
    uv_queue_work(download->port->loop, &download->work, read_piece, on_piece);
}

static bool has_space(const WebPort *port, uint32_t source) {
    uint32_t of_source = 0;
    list_each (download, &port->downloads)
        of_source += source && (*download)->source == source;
    return port->downloads.count < MAX_DOWNLOADS && of_source < MAX_DOWNLOADS_OF_SOURCE &&
           !descriptors_are_short();
}

bool web_download_start(struct lws *wsi, WebSocket *socket) {
    WebPort *port = web_port_of(wsi);
    uint32_t source = web_source_of(wsi);
    if (!has_space(port, source)) {
        service_note_bound(port->service, BOUND_DESCRIPTORS, 1);
        return false;
    }
    const char *path = web_path_of(wsi), *query = web_query_of(wsi);
    Download *download = socket->download = memory_zeroed(1, sizeof *download);
    *download = (Download){.port = port,
                           .wsi = wsi,
                           .source = source,
                           .path = memory_copy(path, strlen(path) + 1),
                           .query = memory_copy(query, strlen(query) + 1),
                           .wants_body = !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI),
                           .descriptor = -1};
    web_header(wsi, WSI_TOKEN_HTTP_RANGE, download->range);
    web_header(wsi, WSI_TOKEN_HTTP_IF_RANGE, download->if_range);
    web_header(wsi, WSI_TOKEN_HTTP_IF_NONE_MATCH, download->if_none_match);
    list_push(&port->downloads, download);
    start_reading(download);
    return true;
}

// libwebsockets keeps what the socket does not take, and sends it before it calls again or hangs
// up.
int web_download_continue(Download *download) {
    if (download->is_reading)
        return 0;
    const Buffer *piece = &download->piece;
    if (lws_write(download->wsi, (unsigned char *)piece->items, piece->count, LWS_WRITE_HTTP) < 0 ||
        download->offset == download->end)
        return -1;
    start_reading(download);
    return 0;
}

void web_download_abandon(Download *download) {
    download->wsi = NULL;
    if (!download->is_reading)
        free_download(download);
}
