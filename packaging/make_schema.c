// Prints the JSON Schema of scene files, from the tables that the loader itself uses. Descriptions
// come from the tables of docs/scenes.md, which it reads on standard input, so a key that is not
// documented is an error.
#include <stdio.h>

#include "proto/schema/controls.h"
#include "proto/schema/keys.h"
#include "proto/schema/shapes.h"

#define PAIR "{\"type\":\"array\",\"minItems\":2,\"maxItems\":2,\"items\":%s}"
#define POINT "{\"$ref\":\"#/definitions/point\"}"
#define PART "{\"$ref\":\"#/definitions/part\"}"
#define NUMBERS                                                                                    \
    "{\"type\":\"array\",\"minItems\":%d,\"maxItems\":%d,\"items\":{\"type\":\"number\"}}"

static Buffer manual;

// The last cell of the first row under that heading whose first cell has the key.
static json_t *description_of(const char *heading, const char *key) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "`%s`", key);
    for (const char *row = strstr(manual.items, heading); row && (row = strstr(row + 1, "\n| "));) {
        const char *found = strstr(row, quoted), *end = strstr(row + 1, " |\n");
        if (found && found < strchr(row + 2, '|')) {
            const char *start = (const char *)memrchr(row, '|', (size_t)(end - row)) + 2;
            return json_stringn(start, (size_t)(end - start));
        }
    }
    fprintf(stderr, "the key %s is not documented under %s\n", key, heading);
    exit(EXIT_FAILURE);
}

// For the keys whose values the loader looks into only later.
static void write_structure(const char *key, Buffer *out) {
    if (strcmp(key, "kinds") == 0)
        buffer_add_text(out,
                        "{\"type\":\"object\",\"additionalProperties\":{\"anyOf\":["
                        "{\"$ref\":\"#/definitions/mover\"},{\"$ref\":\"#/definitions/wall\"},"
                        "{\"$ref\":\"#/definitions/zone\"},{\"$ref\":\"#/definitions/link\"}]}}");
    else if (strcmp(key, "shape") == 0)
        buffer_printf(out,
                      "{\"anyOf\":[" PART
                      ",{\"type\":\"array\",\"minItems\":1,\"maxItems\":%d,\"items\":" PART "}]}",
                      MAX_PARTS_IN_SHAPE);
    else if (strcmp(key, "points") == 0)
        buffer_add_text(out, "{\"type\":\"array\",\"minItems\":3,\"items\":" POINT "}");
    else if (strcmp(key, "player") == 0)
        buffer_add_text(
            out, "{\"anyOf\":[{\"$ref\":\"#/definitions/"
                 "mover\"},{\"type\":\"array\",\"items\":{\"$ref\":\"#/definitions/mover\"}}]}");
    else if (strcmp(key, "actions") == 0)
        buffer_printf(out, "{\"type\":\"array\",\"maxItems\":%d,\"items\":{\"type\":\"string\"}}",
                      MAX_ACTIONS);
    else if (strcmp(key, "b") == 0)
        buffer_add_text(out, "{\"anyOf\":[{\"type\":[\"string\",\"integer\"]}," POINT "]}");
    else if (strcmp(key, "control") == 0)
        buffer_add_text(out, "{\"anyOf\":[{\"$ref\":\"#/definitions/control\"}]}");
    else if (strcmp(key, "moves") == 0)
        buffer_add_text(
            out,
            "{\"type\":\"object\",\"additionalProperties\":{\"$ref\":\"#/definitions/move\"}}");
    else if (strcmp(key, "matches") == 0)
        buffer_add_text(out, "{\"anyOf\":[{\"$ref\":\"#/definitions/matches\"}]}");
    else if (strcmp(key, "params") == 0)
        buffer_add_text(
            out, "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"array\",\"minItems\":1,"
                 "\"items\":{\"type\":[\"string\",\"number\",\"boolean\"]}}}");
    else if (strcmp(key, "levels") == 0 || strcmp(key, "visible_to") == 0)
        buffer_add_text(out, "{\"type\":\"array\",\"items\":{\"type\":[\"string\",\"integer\"]}}");
    else if (strcmp(key, "data") == 0)
        buffer_add_text(out, "{}");
    else
        buffer_printf(out, "{\"type\":\"array\",\"items\":{\"$ref\":\"#/definitions/%.*s\"}}",
                      (int)strlen(key) - 1, key);
}

static void write_form(const Field *field, Buffer *out) {
    const FieldType *type = field->type;
    char number[128];
    snprintf(number, sizeof number, "{\"type\":\"%s\",\"minimum\":%.15g,\"maximum\":%.15g}",
             type == &type_whole ? "integer" : "number", field->min, field->max);
    if (type == &type_number || type == &type_whole)
        buffer_add_text(out, number);
    else if (type == &type_span)
        buffer_printf(out, "{\"anyOf\":[%s," PAIR "]}", number, number);
    else if (type == &type_range)
        buffer_printf(out, PAIR, number);
    else if (type == &type_arc_shape)
        buffer_printf(out, NUMBERS, 5, 5);
    else if (type == &type_vector || type == &type_point || type == &type_direction ||
             type == &type_box_size || type == &type_capsule_size)
        buffer_add_text(out, "{\"anyOf\":[" POINT "]}");
    else if (type == &type_bool)
        buffer_add_text(out, "{\"type\":\"boolean\"}");
    else if (type == &type_box || type == &type_box_shape || type == &type_circle_shape)
        buffer_printf(out, NUMBERS, 4 - (type == &type_circle_shape),
                      4 - (type == &type_circle_shape));
    else if (type == &type_points_shape)
        buffer_printf(out,
                      "{\"type\":\"array\",\"minItems\":2,\"maxItems\":%d,\"items\":" POINT "}",
                      MAX_SHAPE_POINTS);
    else if (type == &type_layers)
        buffer_add_text(out, "{\"anyOf\":[{\"const\":\"all\"},{\"type\":\"array\",\"items\":{"
                             "\"type\":[\"string\",\"integer\"]}}]}");
    else if (type == &type_color || type == &type_color_or_none)
        buffer_add_text(out, "{\"type\":[\"string\",\"null\"]}");
    else if (type == &type_name || type == &type_choice)
        buffer_add_text(out, "{\"type\":\"string\"}");
    else if (type == &type_text || type == &type_ref || type == &type_layer ||
             type == &type_unstored)
        buffer_add_text(out, "{\"type\":[\"string\",\"integer\"]}");
    else
        write_structure(field->key, out);
}

static json_t *schema_of_field(const Field *field, const char *heading) {
    Buffer text = {0};
    write_form(field, &text);
    json_t *schema = json_loads(buffer_text(&text), 0, NULL), *choices = json_array();
    list_free(&text);
    for (const char *const *choice = field->choices; choice && *choice; choice++)
        json_array_append_new(choices, json_string(*choice));
    if (field->choices)
        json_object_set(schema, "enum", choices);
    json_decref(choices);
    if (field->flags & FIELD_NULLABLE)
        schema = json_pack("{s[o{ss}]}", "anyOf", schema, "type", "null");
    bool is_medium = schema_find(&medium_schema, field->key, &(size_t){0});
    json_object_set_new(schema, "description",
                        description_of(is_medium ? "## The medium" : heading, field->key));
    return schema;
}

static void print_object(const Schema *schema, const char *heading) {
    const char *separator = "";
    fputs("\"additionalProperties\":false,\"properties\":{", stdout);
    for (size_t i = 0; i < COUNT_OF(schema->groups); i++) {
        for (size_t j = 0; j < schema->groups[i].count; j++, separator = ",") {
            const Field *field = &schema->groups[i].fields[j];
            json_t *rule = schema_of_field(field, heading);
            Buffer text = {0};
            json_write(&text, rule);
            printf("%s\n  \"%s\":%s", separator, field->key, buffer_text(&text));
            list_free(&text);
            json_decref(rule);
        }
    }
    fputs("}", stdout);
}

static void print_definition(const char *name, const Schema *schema, const char *heading) {
    printf(",\n\"%s\":{\"type\":\"object\",", name);
    print_object(schema, heading);
    fputs("}", stdout);
}

int main(void) {
    for (int byte; (byte = getchar()) != EOF;)
        buffer_add_byte(&manual, (uint8_t)byte);
    buffer_text(&manual);
    fputs("{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"title\":\"A Jostle "
          "scene\",\n\"type\":[\"object\",\"null\"],",
          stdout);
    print_object(&scene_schema, "## The world");
    printf(",\n\"definitions\":{\n\"point\":{\"anyOf\":[" NUMBERS
           ",{\"type\":\"string\",\"pattern\":\"^[-+.0-9eE]+@[-+.0-9eE]+$\"}]}",
           2, 2);
    print_definition("matches", &matches_schema, "## Matches");
    print_definition("mover", &mover_schema, "## Movers");
    print_definition("part", &part_schema, "## Shapes");
    print_definition("control", &control_schema, "## Controls");
    print_definition("move", &move_schema, "## Moves");
    print_definition("wall", &wall_schema, "## Walls");
    print_definition("zone", &zone_schema, "## Walls");
    print_definition("link", &link_schema, "## Links");
    puts("}}");
}
