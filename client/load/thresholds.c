#include "client/load/thresholds.h"

#include "base/text.h"
#include "client/load/metrics.h"

static bool read_limit(const Metric *metric, const char *text, Threshold *threshold, Error *error) {
    const char *rest = text, *unit = strcmp(metric->name, "daemon_cpu") == 0      ? "%"
                                     : strcmp(metric->name, "daemon_memory") == 0 ? "MB"
                                                                                  : "";
    bool is_time = metric->samples_needed > 0,
         is_number = text_take_number(&rest, &threshold->limit);
    threshold->is_share = metric->whole && strcmp(rest, "%") == 0;
    if (is_number && (!*rest || threshold->is_share || strcmp(rest, unit) == 0))
        return true;
    if (!is_time || !text_to_seconds(text, &threshold->limit))
        return fail(error, ERROR_BAD_REQUEST, "%s takes %s, not \"%.64s\"", metric->name,
                    is_time         ? "a time such as 80ms"
                    : metric->whole ? "a number, or a share such as 1%"
                                    : "a number",
                    text);
    threshold->limit = round(threshold->limit * 1e6) / 1e3;
    return true;
}

// The last < or >, since the name of a check may have them too; or else the end of the text.
static const char *find_sign(const char *text) {
    const char *sign = text + strlen(text);
    for (; *text; text++)
        if (*text == '<' || *text == '>')
            sign = text;
    return sign;
}

bool thresholds_add(Thresholds *thresholds, const char *text, Error *error) {
    const char *rest = find_sign(text);
    size_t length = (size_t)(rest - text);
    Threshold threshold = {.text = text, .below = *rest == '<'};
    if (!*rest || length >= sizeof threshold.metric || !text_is_utf8(text))
        return fail(
            error, ERROR_BAD_REQUEST,
            "expected a metric, < or >, and a limit, such as 'latency_p99<80ms'; got \"%.64s\"",
            text);
    while (length && text[length - 1] == ' ')
        length--;
    text_copy(threshold.metric, length + 1, text);
    threshold.or_equal = *++rest == '=';
    rest += threshold.or_equal;
    Metric metric;
    if (!metric_find(threshold.metric, &metric, error) ||
        !read_limit(&metric, rest + strspn(rest, " "), &threshold, error))
        return false;
    list_push(thresholds, threshold);
    return true;
}

bool thresholds_parse(Thresholds *thresholds, const Arguments *arguments, Error *error) {
    list_each (setting, &arguments->settings)
        if (strcmp(setting->name, "threshold") == 0 &&
            !thresholds_add(thresholds, setting->value, error))
            return fail(error, error->code, "--threshold: %s", error->message);
    return true;
}

static json_t *judge(const Threshold *threshold, json_t *summary) {
    Metric metric;
    metric_find(threshold->metric, &metric, &(Error){0});
    Reading reading = metric_read(&metric, summary);
    if (is_set(reading.value) && reading.samples < metric.samples_needed)
        json_array_append_new(
            json_object_get(summary, "warnings"),
            json_sprintf("%s rests on only %.0f samples, and needs %.0f; run for longer",
                         metric.name, reading.samples, metric.samples_needed));
    if (strcmp(metric.path[0], "counters") == 0 &&
        !json_object_get(json_object_get(summary, "counters"), metric.path[1]))
        json_array_append_new(json_object_get(summary, "warnings"),
                              json_sprintf("no bot counted anything in %s", metric.name));
    double number = !threshold->is_share ? reading.value
                    : reading.whole > 0  ? 100 * reading.value / reading.whole
                                         : UNSET,
           limit = threshold->limit;
    bool holds = is_set(number) &&
                 (number == limit ? threshold->or_equal : (number < limit) == threshold->below);
    return json_pack("{ss so? sb}", "threshold", threshold->text, "value",
                     is_set(number) ? json_real(number) : NULL, "ok", holds);
}

static bool is_named(const Thresholds *thresholds, const char *prefix, const char *name) {
    list_each (threshold, thresholds)
        if (strncmp(threshold->metric, prefix, strlen(prefix)) == 0 &&
            strcmp(threshold->metric + strlen(prefix), name) == 0)
            return true;
    return false;
}

static json_t *list_faults(const Thresholds *thresholds, json_t *summary) {
    json_t *faults = json_array(), *check;
    const char *name;
    if (json_number_at(summary, "joined") == 0)
        json_array_append_new(faults, json_string("no bot joined"));
    if (json_number_at(summary, "errors") > 0 && !is_named(thresholds, "", "errors"))
        json_array_append_new(
            faults, json_sprintf("the bots met %.0f errors", json_number_at(summary, "errors")));
    if (json_number_at(summary, "rule_errors") > 0 && !is_named(thresholds, "", "rule_errors"))
        json_array_append_new(faults, json_sprintf("the rules raised %.0f errors",
                                                   json_number_at(summary, "rule_errors")));
    json_object_foreach (json_object_get(summary, "checks"), name, check) {
        bool is_ok = json_number_at(check, "failed") == 0 ||
                     is_named(thresholds, "", "checks_failed") ||
                     is_named(thresholds, "check:", name);
        json_object_set_new(check, "ok", json_boolean(is_ok));
        if (!is_ok)
            json_array_append_new(faults, json_sprintf("the check \"%s\" failed %.0f times", name,
                                                       json_number_at(check, "failed")));
    }
    return faults;
}

void thresholds_judge(const Thresholds *thresholds, json_t *summary) {
    json_t *verdicts = json_array();
    list_each (threshold, thresholds)
        json_array_append_new(verdicts, judge(threshold, summary));
    json_object_set_new(summary, "thresholds", verdicts);
    json_object_set_new(summary, "faults", list_faults(thresholds, summary));
}
