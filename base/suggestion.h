// Helps with a word that is not known: names the one that was probably meant, or lists them all.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Set `typed` and, if the words are options, `prefix`. Then offer each known word in turn.
typedef struct {
    const char *typed;
    const char *prefix;  // written before each word, in place of quotes around it
    const char *nearest; // NULL until a word is near enough
    size_t distance;
    char known[480];
    bool is_cut; // `known` had no room for them all
    char advice[520];
} Suggestion;

// `word` must outlast the suggestion.
void suggestion_offer(Suggestion *suggestion, const char *word);

// `did you mean "mass"?`, or `expected one of name, kind, ...`. It lasts as long as the suggestion.
const char *suggestion_advice(Suggestion *suggestion);
