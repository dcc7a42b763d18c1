#include "base/options.h"

#include "base/suggestion.h"
#include "base/text.h"

static const Option *find(const Option *const *tables, const char *typed, Error *error) {
    char name[64];
    size_t length = strcspn(typed, "=");
    text_copy(name, length < sizeof name ? length + 1 : sizeof name, typed);
    Suggestion suggestion = {.typed = name, .prefix = "--"};
    for (; *tables; tables++) {
        for (const Option *option = *tables; option->name; option++) {
            if (strcmp(option->name, name) == 0)
                return option;
            if (option->help)
                suggestion_offer(&suggestion, option->name);
        }
    }
    error_set(error, ERROR_BAD_REQUEST, "there is no option --%s here; %s", name,
              suggestion_advice(&suggestion));
    return NULL;
}

bool arguments_parse(Arguments *arguments, int count, char **values, const Option *const *tables,
                     Error *error) {
    bool only_words = false;
    for (int i = 0; i < count; i++) {
        const char *typed = !only_words && strcmp(values[i], "-h") == 0 ? "--help" : values[i];
        if (only_words || strncmp(typed, "--", 2) != 0) {
            list_push(&arguments->words, typed);
            continue;
        }
        only_words = !typed[2];
        if (only_words)
            continue;
        const Option *option = find(tables, typed + 2, error);
        if (!option)
            return false;
        const char *equals = strchr(typed, '='), *value = equals ? equals + 1 : "";
        if (equals && !option->value)
            return fail(error, ERROR_BAD_REQUEST, "--%s takes no value", option->name);
        if (!equals && option->value) {
            if (++i == count)
                return fail(error, ERROR_BAD_REQUEST, "--%s needs a value: --%s %s", option->name,
                            option->name, option->value);
            value = values[i];
        }
        list_push(&arguments->settings, (Setting){option->name, value});
    }
    return true;
}

void arguments_free(Arguments *arguments) {
    list_free(&arguments->settings);
    list_free(&arguments->words);
}

const char *argument(const Arguments *arguments, const char *name) {
    const char *value = NULL;
    list_each (setting, &arguments->settings)
        if (strcmp(setting->name, name) == 0)
            value = setting->value;
    return value;
}

bool argument_number(const Arguments *arguments, const char *name, double min, double max,
                     double *number, Error *error) {
    const char *text = argument(arguments, name);
    if (!text || (text_to_number(text, number) && *number >= min && *number <= max))
        return true;
    return fail(error, ERROR_BAD_REQUEST,
                "--%s: expected a number from %.10g to %.10g, got \"%.64s\"", name, min, max, text);
}

bool argument_seconds(const Arguments *arguments, const char *name, double max, double *seconds,
                      Error *error) {
    const char *text = argument(arguments, name);
    if (!text || (text_to_seconds(text, seconds) && *seconds <= max))
        return true;
    return fail(error, ERROR_BAD_REQUEST,
                "--%s: expected a time such as 100ms, 30s or 2m, up to %.10gs, got \"%.64s\"", name,
                max, text);
}

void options_print(FILE *out, const Option *table) {
    for (; table->name; table++) {
        if (!table->help)
            continue;
        int width = fprintf(out, "  --%s %s", table->name, table->value ? table->value : "");
        fprintf(out, "%*s%s\n", width < 26 ? 26 - width : 1, "", table->help);
    }
}
