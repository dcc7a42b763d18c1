// A YAML or JSON file as jansson values, with the line that each came from.
#pragma once

#include "proto/schema/json.h"

typedef struct {
    json_t *root;
    IndexList lines; // of every value, in the order of the file
} Document;

// Takes UTF-8 or UTF-16. On failure `error->line` is set.
bool document_parse(Document *document, const char *bytes, size_t length, Error *error);
void document_free(Document *document);

// Sets `error->line` from the value that the error names.
void document_place_error(const Document *document, Error *error);

// yaml.c
bool document_parse_yaml(Document *document, const char *text, size_t length, Error *error);
