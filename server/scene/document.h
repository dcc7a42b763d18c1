// A YAML or JSON file as jansson values, with the line that each came from.
#pragma once

#include "proto/schema/json.h"

typedef struct {
    json_t *root;
    IndexList lines; // of every value, in the order of the file
} Document;

// Takes UTF-8 or UTF-16. On failure `fault->line` is set.
bool document_parse(Document *document, const char *bytes, size_t length, Fault *fault);
void document_free(Document *document);

// Sets `fault->line` from the value that the fault names.
void document_place_fault(const Document *document, Fault *fault);

// yaml.c
bool document_parse_yaml(Document *document, const char *text, size_t length, Fault *fault);
