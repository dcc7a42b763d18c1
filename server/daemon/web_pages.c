// Plain HTTP: who may ask, and what they get. Each connection serves one request.
#include "base/embedded.h"
#include "server/daemon/web.h"
#include "server/daemon/www.h"

#define VIEWER "/viewer"

enum { CHUNK_BYTES = 32 * 1024 };

typedef struct {
    const char *status, *type, *headers; // no status: it is a file of --www
    Buffer body;
} Page;

static Page plain_page(const char *status, const char *text) {
    Page page = {status, PLAIN_TEXT, "", {0}};
    buffer_add_text(&page.body, text);
    return page;
}

static void write_page(const Page *page, bool with_body, Buffer *out) {
    web_write_head(page->status, page->type, page->body.count, page->headers, out);
    buffer_add(out, page->body.items, with_body ? page->body.count : 0);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// A game's own page, from anywhere, may import the client.
static const char *headers_for(const char *type) {
    if (starts_with(type, "text/html"))
        return "Content-Security-Policy: default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
               "img-src 'self' data:; connect-src 'self' ws: wss:; frame-ancestors 'none'\r\n"
               "Referrer-Policy: no-referrer\r\n";
    return starts_with(type, "text/javascript") || starts_with(type, "application/wasm")
               ? "Access-Control-Allow-Origin: *\r\n"
               : "";
}

static Page embedded_page(const char *path) {
    const char *name = strcmp(path, "/") == 0 ? "index.html" : *path == '/' ? path + 1 : "";
    const EmbeddedFile *file = embedded_find(web_files, name);
    if (!file)
        return plain_page(
            "404 Not Found",
            "This port serves /, /viewer/, /jostle.js, /ws, /metrics and /healthz.\n");
    Page page = {"200 OK", www_type(name), headers_for(www_type(name)), {0}};
    buffer_add(&page.body, file->bytes, file->length);
    return page;
}

// The JavaScript client is at the root beside a game's files, and the rest of the viewer is not.
static bool is_of_client(const char *path) {
    return strcmp(path, "/jostle.js") == 0 || strcmp(path, "/predictor.wasm") == 0 ||
           (starts_with(path, "/jostle/") && embedded_find(web_files, path + 1));
}

static Page metrics_page(struct lws *wsi, Service *service) {
    static const char scheme[] = "Bearer ";
    HeaderValue value;
    const char *given = web_header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, value);
    if (!service_admits(service, given && strncasecmp(given, scheme, strlen(scheme)) == 0
                                     ? given + strlen(scheme)
                                     : "")) {
        Page page = plain_page(
            "401 Unauthorized",
            "This daemon has a password: send it as `Authorization: Bearer PASSWORD`.\n");
        page.headers = "WWW-Authenticate: Bearer\r\n";
        return page;
    }
    Page page = {"200 OK", "text/plain; version=0.0.4; charset=utf-8", "", {0}};
    service_write_metrics(service, &page.body);
    return page;
}

static Page health_page(const Service *service) {
    const char *trouble = service_trouble(service);
    Page page =
        plain_page(trouble ? "503 Service Unavailable" : "200 OK", trouble ? trouble : "ok");
    buffer_add_byte(&page.body, '\n');
    return page;
}

static const char foreign_host[] =
    "This daemon does not go by that host name. Behind a proxy, start it with --public-url.\n";

static Page choose_page(struct lws *wsi, Buffer *headers) {
    const char *path = web_path_of(wsi);
    const WebPort *port = web_port_of(wsi);
    HeaderValue host;
    if (!origins_allow_host(port->origins, web_header(wsi, WSI_TOKEN_HOST, host)))
        return plain_page("403 Forbidden", foreign_host);
    if (!lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI) &&
        !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI)) {
        Page page =
            plain_page("405 Method Not Allowed", "Commands go over the WebSocket at /ws.\n");
        page.headers = "Allow: GET, HEAD\r\n";
        return page;
    }
    if (strcmp(path, "/metrics") == 0)
        return metrics_page(wsi, port->service);
    if (strcmp(path, "/healthz") == 0)
        return health_page(port->service);
    if (strcmp(path, VIEWER) == 0) {
        buffer_printf(headers, "Location: ." VIEWER "/%s\r\n", web_query_of(wsi));
        return (Page){"302 Found", PLAIN_TEXT, buffer_text(headers), {0}};
    }
    if (starts_with(path, VIEWER "/"))
        return embedded_page(path + strlen(VIEWER));
    return !port->www || is_of_client(path) ? embedded_page(path) : (Page){0};
}

int web_answer(struct lws *wsi, WebSocket *socket) {
    if (!socket || socket->queue.count || socket->download)
        return -1;
    Buffer headers = {0};
    Page page = choose_page(wsi, &headers);
    if (!page.status && web_download_start(wsi, socket))
        return 0;
    if (!page.status) {
        page = plain_page("503 Service Unavailable", "Too many files are being sent; try again.\n");
        page.headers = "Retry-After: 1\r\n";
    }
    write_page(&page, !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI), &socket->queue);
    list_free(&page.body);
    list_free(&headers);
    lws_set_timeout(wsi, PENDING_TIMEOUT_HTTP_CONTENT, ANSWER_SECONDS);
    return web_account(wsi, socket) ? web_continue_answer(wsi, socket) : -1;
}

// libwebsockets sends what it has buffered before it hangs up.
int web_continue_answer(struct lws *wsi, WebSocket *socket) {
    if (socket && socket->download)
        return web_download_continue(socket->download);
    size_t left = socket ? socket->queue.count - socket->queue_start : 0,
           length = left < CHUNK_BYTES ? left : CHUNK_BYTES;
    if (!left ||
        lws_write(wsi, (unsigned char *)socket->queue.items + socket->queue_start, length,
                  LWS_WRITE_HTTP) < 0 ||
        length == left)
        return -1;
    socket->queue_start += (uint32_t)length;
    lws_callback_on_writable(wsi);
    return 0;
}

int web_confirm_upgrade(struct lws *wsi) {
    const Origins *origins = web_port_of(wsi)->origins;
    HeaderValue values[3];
    const char *host = web_header(wsi, WSI_TOKEN_HOST, values[0]),
               *origin = web_header(wsi, WSI_TOKEN_ORIGIN, values[1]),
               *upgrade = web_header(wsi, WSI_TOKEN_UPGRADE, values[2]);
    Page page;
    Buffer headers = {0};
    // An offer of any other protocol, such as h2c, is declined by answering as if it were not made.
    if (!upgrade || strcasecmp(upgrade, "websocket") != 0)
        page = choose_page(wsi, &headers);
    else if (!origins_allow_host(origins, host))
        page = plain_page("403 Forbidden", foreign_host);
    else if (strcmp(web_path_of(wsi), "/ws") != 0 && strcmp(web_path_of(wsi), VIEWER "/ws") != 0)
        page = plain_page("404 Not Found", "The one upgrade here is the WebSocket at /ws.\n");
    else if (!origins_allow_page(origins, origin, host) &&
             !service_knows_origin(web_port_of(wsi)->service, origin))
        page = plain_page(
            "403 Forbidden",
            "Pages from that origin may not connect. Start the daemon with --allow-origin.\n");
    else
        return 0;
    // libwebsockets takes an answer here only if it is whole at once.
    if (!page.status)
        page = plain_page("400 Bad Request", "Ask for this file without an Upgrade header.\n");
    Buffer answer = {0};
    write_page(&page, !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI), &answer);
    lws_write(wsi, (unsigned char *)answer.items, answer.count, LWS_WRITE_HTTP);
    list_free(&answer);
    list_free(&page.body);
    list_free(&headers);
    return -1;
}
