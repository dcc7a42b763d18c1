#include "server/service/room_output.h"

#include "server/service/members.h"

void hosted_room_flush(Service *service, HostedRoom *hosted) {
    Room *room = hosted->room;
    room_run_rules(room, service_now(service));
    RoomOutput output = room_take_output(room);
    list_each (line, &output.log)
        log_line(&service->log, line->level, "%s: %s", room_name(room), line->text);
    service->counters.rule_errors += output.rule_errors;
    list_each (departure, &output.departures)
        member_see_off(service, hosted, departure);
    room_output_free(&output);

    if (!room_begin_due_epoch(room))
        return;
    uint32_t rate = room_status(room).rate;
    if (hosted->pace.rate != rate)
        hosted->pace = pace_start(rate, service_now(service));
    broadcast_begin_epoch(hosted->broadcast);
}
