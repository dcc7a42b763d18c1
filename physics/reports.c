#include "physics/reports.h"

#include "physics/state.h"

// Further reports are dropped until the list is emptied. That of a removed mover or link never is,
// since the owner must learn that it is gone.
enum { MAX_REPORTS = 1 << 17 };

ReportList *world_reports(World *world) {
    return &world->reports;
}

void world_report_contacts(World *world, bool wanted) {
    world->reports_contacts = wanted;
}

void world_report(World *world, Report report) {
    if (world->reports.count < MAX_REPORTS || report_removes_mover(report.kind) ||
        report.kind == REPORT_BREAK)
        list_push(&world->reports, report);
}
