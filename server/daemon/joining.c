#include "server/daemon/joining.h"

#include "server/daemon/host.h"
#include "server/daemon/redis_link.h"

// Its standing rooms may take longer, and clients are told to try again meanwhile.
#define LONGEST_WAIT (10 * SECOND)

// Behind a proxy the page and the WebSocket are under the public URL, path and all.
static void find_web_address(const Settings *settings, Buffer *url, Origin *origin) {
    Address web = settings->advertised;
    web.port = settings->http.port;
    char text[ADDRESS_TEXT_BYTES];
    const char *given = setting(settings, "public-url"),
               *page = given ? given : address_format(&web, "http://", text),
               *place = strstr(page, "://") + 3;
    size_t length = strcspn(place, "?#");
    origin_parse(page, "", origin, &(Error){0});
    buffer_printf(url, "%s://%.*s/ws", strncmp(origin->text, "https", 5) == 0 ? "wss" : "ws",
                  (int)(length - (place[length - 1] == '/')), place);
}

bool join_cluster(uv_loop_t *loop, Service *service, const Settings *settings, RedisLink **link,
                  Error *error) {
    if (!(*link = redis_link_open(loop, &settings->redis, settings->prefix, error)))
        return false;
    char server[ADDRESS_TEXT_BYTES], redis[ADDRESS_TEXT_BYTES];
    Buffer url = {0};
    Origin origin;
    ClusterConfig config = {*link, address_format(&settings->advertised, "tcp://", server), NULL,
                            NULL};
    if (settings->has_http) {
        find_web_address(settings, &url, &origin);
        config.url = buffer_text(&url);
        config.origin = origin.text;
    }
    service_join_cluster(service, &config);
    list_free(&url);
    address_format(&settings->redis.address, "redis://", redis);
    for (Micros end = clock_now() + LONGEST_WAIT; !service_has_joined(service) && clock_now() < end;
         uv_sleep(1)) {
        service_work(service);
        if (service_trouble(service))
            return fail(error, ERROR_BUSY, "cannot join the cluster at %s: %s", redis,
                        service_trouble(service));
    }
    host_log(LOG_INFO, "in the cluster at %s, as %s", redis, server);
    return true;
}
