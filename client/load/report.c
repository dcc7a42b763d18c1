// The run as one HTML page that needs nothing else: a table, and plots in inline SVG.
#include "client/load/report.h"
#include "client/load/markup.h"
#include "client/load/rows.h"

enum {
    WIDTH = 460,
    HEIGHT = 190,
    LEFT = 52,
    RIGHT = 14,
    TOP = 10,
    BOTTOM = 26,
    GRID_LINES = 4,
    MAX_SERIES = 3
};

static const char head[] =
    "<!doctype html><html lang=en><meta charset=utf-8><title>Jostle load report</title>\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'><style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em}\n"
    "th{text-align:left;padding-right:2em;vertical-align:top;white-space:nowrap}\n"
    ".bad{color:#e03e3e} h2{font-size:1em;margin:0} h2 span{font-weight:400;margin-left:1em}\n"
    "main{display:grid;grid-template-columns:repeat(auto-fit,minmax(340px,1fr));"
    "gap:2em;margin-top:2em}\n"
    "svg{width:100%} text{font-size:11px;fill:gray} line{stroke:#8884}\n"
    "polyline{fill:none;stroke-width:2;stroke-linejoin:round;stroke-linecap:round}\n"
    "</style><h1>Jostle load report</h1>\n";

static const char *const colors[MAX_SERIES] = {"#3b82f6", "#f08c00", "#12a37f"};

typedef struct {
    const char *title;
    const char *series[MAX_SERIES][2]; // a label, and the key of the figure in the timeline
} Plot;

static const Plot plots[] = {
    {"Input to snapshot, ms",
     {{"p50", "latency_p50"}, {"p99", "latency_p99"}, {"own lag p99", "lag_p99"}}},
    {"Bots seated", {{"", "bots"}}},
    {"Messages a second", {{"inputs", "inputs"}, {"snapshots", "snapshots"}}},
    {"Bytes received a second", {{"", "bytes"}}},
    {"Daemon's tick, ms", {{"p50", "tick_p50"}, {"p99", "tick_p99"}}},
    {"Daemon's CPU, % of a core", {{"", "daemon_cpu"}}},
    {"Daemon's memory, MB", {{"", "daemon_memory"}}},
};

// A top for the axis at which every grid line falls on a round number.
static double round_top(double most) {
    double step = greater(most, 1e-3) / GRID_LINES, unit = pow(10, floor(log10(step))),
           digits = step / unit;
    return GRID_LINES * unit * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

static double x_at(double share) {
    return LEFT + share * (WIDTH - LEFT - RIGHT);
}

static double y_at(double share) {
    return HEIGHT - BOTTOM - share * (HEIGHT - TOP - BOTTOM);
}

static void open_plot(Buffer *out, double top) {
    buffer_printf(out, "</h2><svg role=img viewBox='0 0 %d %d'>", WIDTH, HEIGHT);
    for (int i = 0; i <= GRID_LINES; i++) {
        double y = y_at((double)i / GRID_LINES), value = top * i / GRID_LINES,
               unit = value >= 1e6   ? 1e6
                      : value >= 1e3 ? 1e3
                                     : 1;
        buffer_printf(out,
                      "<line x1='%d' x2='%d' y1='%.1f' y2='%.1f'/><text x='%d' y='%.1f' "
                      "text-anchor='end'>%g%s</text>",
                      LEFT, WIDTH - RIGHT, y, y, LEFT - 6, y + 4, value / unit,
                      unit == 1e6   ? "M"
                      : unit == 1e3 ? "k"
                                    : "");
    }
}

static void add_x_label(Buffer *out, double share, double value, const char *unit) {
    buffer_printf(out, "<text x='%.1f' y='%d' text-anchor='%s'>%g%s</text>", x_at(share),
                  HEIGHT - 8, share < 1 ? "middle" : "end", value, unit);
}

static bool is_measured(json_t *sample, const char *key) {
    size_t index;
    json_t *name;
    json_array_foreach (json_object_get(sample, "unmeasured"), index, name)
        if (strcmp(json_string_value(name), key) == 0)
            return false;
    return true;
}

static void close_plot(Buffer *out, bool is_empty) {
    if (is_empty)
        buffer_printf(out, "<text x='%.1f' y='%.1f' text-anchor='middle'>not measured</text>",
                      x_at(0.5), y_at(0.6));
    buffer_add_text(out, "</svg></section>\n");
}

// The first point is given twice, so that a lone one is drawn as a dot. Returns how many there are.
static int add_series(Buffer *out, json_t *timeline, const char *key, double end, double top) {
    size_t index;
    json_t *sample;
    int count = 0;
    json_array_foreach (timeline, index, sample) {
        if (!is_measured(sample, key))
            continue;
        for (int copy = count++ ? 1 : 0; copy < 2; copy++)
            buffer_printf(out, "%.1f,%.1f ", x_at(lesser(json_number_at(sample, "time") / end, 1)),
                          y_at(json_number_at(sample, key) / top));
    }
    return count;
}

// The last sample comes just after the run's end, which is no reason for a longer axis.
static double time_axis_end(json_t *timeline) {
    double last = json_number_at(json_array_get(timeline, json_array_size(timeline) - 1), "time");
    return round_top(last - lesser(0.05 * last, 1));
}

static void add_timeline_plot(Buffer *out, const Plot *plot, json_t *timeline) {
    size_t index;
    json_t *sample;
    double most = 0, end = time_axis_end(timeline);
    buffer_printf(out, "<section><h2>%s", plot->title);
    for (int i = 0; i < MAX_SERIES && plot->series[i][0]; i++) {
        buffer_printf(out, "<span style='color:%s'>%s</span>", colors[i], plot->series[i][0]);
        json_array_foreach (timeline, index, sample)
            most = greater(most, json_number_at(sample, plot->series[i][1]));
    }
    double top = round_top(most);
    open_plot(out, top);
    for (int i = 0; i <= GRID_LINES; i++)
        add_x_label(out, (double)i / GRID_LINES, end * i / GRID_LINES, " s");
    int points = 0;
    for (int i = 0; i < MAX_SERIES && plot->series[i][0]; i++) {
        buffer_printf(out, "<polyline stroke='%s' points='", colors[i]);
        points += add_series(out, timeline, plot->series[i][1], end, top);
        buffer_add_text(out, "'/>");
    }
    close_plot(out, points == 0);
}

// The axis is logarithmic: 90%, 99% and 99.9% are evenly spaced, which shows the tail.
static void add_percentile_plot(Buffer *out, const Histogram *latency) {
    enum { NINES = 4, POINTS = 120 };

    double top = round_top(to_milliseconds(latency->max));
    buffer_add_text(out, "<section><h2>Input to snapshot by percentile, ms");
    open_plot(out, top);
    for (int i = 0; i <= NINES; i++)
        add_x_label(out, (double)i / NINES, 100 - 100 * pow(10, -i), "%");
    buffer_printf(out, "<polyline stroke='%s' points='", colors[0]);
    for (int i = 0; latency->total && i <= POINTS; i++) {
        double share = (double)i / POINTS;
        buffer_printf(
            out, "%.1f,%.1f ", x_at(share),
            y_at(to_milliseconds(histogram_quantile(latency, 1 - pow(10, -NINES * share))) / top));
    }
    buffer_add_text(out, "'/>");
    close_plot(out, !latency->total);
}

void report_write(const Run *run, json_t *summary, Buffer *out) {
    size_t index;
    json_t *rows = rows_of(summary), *row;
    buffer_add_text(out, head);
    buffer_add_text(out, "<table>\n");
    json_array_foreach (rows, index, row) {
        const char *label = json_string_value(json_array_get(row, 0));
        bool is_bad = strcmp(label, "MISSED") == 0 || strcmp(label, "FAILED") == 0 ||
                      strcmp(label, "warning") == 0 || strcmp(label, "worse") == 0;
        buffer_printf(out, "<tr%s><th>%s<td>", is_bad ? " class=bad" : "", label);
        markup_add_text(out, json_string_value(json_array_get(row, 1)));
        buffer_add_byte(out, '\n');
    }
    json_decref(rows);
    buffer_add_text(out, "</table><main>\n");
    add_percentile_plot(out, &run->total.latency);
    for (size_t i = 0; i < COUNT_OF(plots); i++)
        add_timeline_plot(out, &plots[i], json_object_get(summary, "timeline"));
    buffer_add_text(out, "</main></html>\n");
}
