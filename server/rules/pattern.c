#include "server/rules/pattern.h"

#include <ctype.h>
#include <string.h>

enum { MAX_DEPTH = 200, WORK_A_REPORT = 4096, WORK_OF_CLASS = 256, WORK_OF_ATTEMPT = 4 };

// Compiling

typedef struct {
    Matcher *matcher;
    const char *at, *end;
} Parser;

static void add_range(uint64_t set[4], int first, int last) {
    for (int byte = first; byte <= last; byte++)
        set[byte / 64] |= (uint64_t)1 << byte % 64;
}

static bool set_has(const uint64_t set[4], char byte) {
    return set[(uint8_t)byte / 64] >> (uint8_t)byte % 64 & 1;
}

static int is_nul(int byte) {
    return byte == 0;
}

// What follows a %: a class, its opposite if in capitals, or else that byte itself.
static void add_escaped(uint64_t set[4], uint8_t letter) {
    static const char letters[] = "acdglpsuwxz";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph,  islower, ispunct,
                                        isspace, isupper, isalnum, isxdigit, is_nul};
    const char *found = letter ? strchr(letters, tolower(letter)) : NULL;
    if (!found) {
        add_range(set, letter, letter);
        return;
    }
    bool is_opposite = isupper(letter);
    for (int byte = 0; byte < 256; byte++)
        if ((tests[found - letters](byte) != 0) != is_opposite)
            add_range(set, byte, byte);
}

static void count_work(Matcher *matcher, size_t work) {
    matcher->work += work;
    if (matcher->work >= WORK_A_REPORT)
        matcher->report(matcher);
}

static PatternItem malformed(const char *why) {
    return (PatternItem){.kind = ITEM_ERROR, .error = why};
}

// The ] that ends a set whose first member is at `at`, or NULL. That member may itself be a ].
static const char *find_set_end(const char *at, const char *end) {
    for (const char *first = at; at < end; at += *at == '%' && at + 1 < end ? 2 : 1)
        if (*at == ']' && at > first)
            return at;
    return NULL;
}

// The parser is just past the [.
static PatternItem parse_set(Parser *parser, ItemKind kind) {
    PatternItem item = {.kind = (uint8_t)kind};
    bool is_opposite = parser->at < parser->end && *parser->at == '^';
    const char *at = parser->at + is_opposite, *end = find_set_end(at, parser->end);
    if (!end)
        return malformed("malformed pattern (missing ']')");
    for (; at < end; at++) {
        bool is_range = *at != '%' && at + 2 < end && at[1] == '-';
        count_work(parser->matcher, *at == '%' || is_range ? WORK_OF_CLASS : 1);
        if (*at == '%')
            add_escaped(item.set, (uint8_t) * ++at);
        else
            add_range(item.set, (uint8_t)at[0], (uint8_t)at[is_range ? 2 : 0]);
        at += is_range ? 2 : 0;
    }
    for (int i = 0; is_opposite && i < 4; i++)
        item.set[i] = ~item.set[i];
    parser->at = end + 1;
    return item;
}

static bool take(Parser *parser, char wanted) {
    bool is_next = parser->at < parser->end && *parser->at == wanted;
    parser->at += is_next;
    return is_next;
}

static PatternItem parse_open(Parser *parser) {
    if (parser->matcher->capture_count == MAX_CAPTURES)
        return malformed("too many captures");
    uint8_t capture = (uint8_t)parser->matcher->capture_count++;
    if (take(parser, ')'))
        return (PatternItem){.kind = ITEM_POSITION, .capture = capture};
    parser->matcher->open_captures |= 1U << capture;
    return (PatternItem){.kind = ITEM_OPEN, .capture = capture};
}

static PatternItem parse_close(Parser *parser) {
    if (!parser->matcher->open_captures)
        return malformed("invalid pattern capture");
    uint8_t innermost = (uint8_t)(31 - __builtin_clz(parser->matcher->open_captures));
    parser->matcher->open_captures &= ~(1U << innermost);
    return (PatternItem){.kind = ITEM_CLOSE, .capture = innermost};
}

// The parser is just past the %.
static PatternItem parse_escape(Parser *parser) {
    if (parser->at == parser->end)
        return malformed("malformed pattern (ends with '%')");
    uint8_t letter = (uint8_t)*parser->at++;
    if (letter == 'f')
        return take(parser, '[') ? parse_set(parser, ITEM_FRONTIER)
                                 : malformed("missing '[' after '%f' in pattern");
    if (letter == 'b') {
        if (parser->end - parser->at < 2)
            return malformed("malformed pattern (missing arguments to '%b')");
        parser->at += 2;
        return (PatternItem){.kind = ITEM_BALANCE, .pair = {parser->at[-2], parser->at[-1]}};
    }
    if (isdigit(letter)) {
        uint32_t capture = (uint32_t)(letter - '1');
        if (capture >= parser->matcher->capture_count ||
            parser->matcher->open_captures >> capture & 1)
            return malformed("invalid capture index in pattern");
        return (PatternItem){.kind = ITEM_REPEAT, .capture = (uint8_t)capture};
    }
    PatternItem item = {.kind = ITEM_BYTE};
    count_work(parser->matcher, WORK_OF_CLASS);
    add_escaped(item.set, letter);
    return item;
}

static PatternItem parse_item(Parser *parser) {
    uint8_t first = (uint8_t)*parser->at++;
    PatternItem item = {.kind = ITEM_BYTE};
    switch (first) {
    case '(': return parse_open(parser);
    case ')': return parse_close(parser);
    case '%': return parse_escape(parser);
    case '[': return parse_set(parser, ITEM_BYTE);
    case '.': memset(item.set, 0xff, sizeof item.set); return item;
    default:
        if (first == '$' && parser->at == parser->end)
            return (PatternItem){.kind = ITEM_AT_END};
        add_range(item.set, first, first);
        return item;
    }
}

void pattern_compile(Matcher *matcher, const char *pattern, size_t length, PatternItem *items) {
    Parser parser = {matcher, pattern, pattern + length};
    matcher->items = items;
    matcher->capture_count = matcher->open_captures = 0;
    for (; parser.at < parser.end; items++) {
        count_work(matcher, WORK_OF_ATTEMPT);
        *items = parse_item(&parser);
        if (items->kind == ITEM_ERROR)
            return;
        if (items->kind == ITEM_BYTE && parser.at < parser.end && *parser.at &&
            strchr("*+-?", *parser.at))
            items->quantifier = *parser.at++;
    }
    *items = (PatternItem){.kind = ITEM_DONE};
}

// Matching

static const char *match_from(Matcher *matcher, const PatternItem *item, const char *at, int depth);

static bool takes_byte(const Matcher *matcher, const PatternItem *item, const char *at) {
    return at < matcher->subject_end && set_has(item->set, *at);
}

// Whether nothing but the subject's end can match from this item on.
static bool wants_the_end(const PatternItem *item) {
    while (item->kind == ITEM_CLOSE)
        item++;
    return item->kind == ITEM_AT_END;
}

// Tries the rest of the pattern after the longest run first, and then after ever shorter ones.
static const char *match_greedily(Matcher *matcher, const PatternItem *item, const char *at,
                                  int depth) {
    const char *shortest = at + (item->quantifier == '+'), *longest = at + 1;
    while (item->quantifier != '?' && takes_byte(matcher, item, longest))
        longest++;
    count_work(matcher, (size_t)(longest - at));
    // This makes the usual trim, ^%s*(.-)%s*$, five times cheaper on a long run of spaces.
    if (wants_the_end(item + 1))
        shortest = longest;
    for (const char *rest = longest;; rest--) {
        const char *end = match_from(matcher, item + 1, rest, depth);
        if (end || matcher->error || rest == shortest)
            return end;
    }
}

static const char *match_lazily(Matcher *matcher, const PatternItem *item, const char *at,
                                int depth) {
    for (;; at++) {
        const char *end = match_from(matcher, item + 1, at, depth);
        if (end || matcher->error || !takes_byte(matcher, item, at))
            return end;
    }
}

static const char *pass_balance(Matcher *matcher, const char pair[2], const char *at) {
    if (at == matcher->subject_end || *at != pair[0])
        return NULL;
    const char *end = at + 1;
    size_t open = 1;
    for (; open && end < matcher->subject_end; end++) {
        if (*end == pair[1])
            open--;
        else if (*end == pair[0])
            open++;
    }
    count_work(matcher, (size_t)(end - at));
    return open ? NULL : end;
}

static const char *pass_repeat(Matcher *matcher, Capture capture, const char *at) {
    if (!capture.end || capture.end - capture.start > matcher->subject_end - at)
        return NULL;
    size_t length = (size_t)(capture.end - capture.start);
    count_work(matcher, length);
    return memcmp(capture.start, at, length) == 0 ? at + length : NULL;
}

// A NUL is taken to stand before the subject and after it.
static bool is_frontier(const Matcher *matcher, const PatternItem *item, const char *at) {
    return !set_has(item->set, *(at > matcher->subject ? at - 1 : "")) &&
           set_has(item->set, *(at < matcher->subject_end ? at : ""));
}

// Passes an item that can match in only one way. Returns where the next starts, or NULL. A capture
// needs no undoing: any other attempt that gets as far will write it again.
static const char *pass(Matcher *matcher, const PatternItem *item, const char *at) {
    Capture *capture = &matcher->captures[item->capture];
    switch (item->kind) {
    case ITEM_BYTE: return takes_byte(matcher, item, at) ? at + 1 : NULL;
    case ITEM_OPEN:
    case ITEM_POSITION: *capture = (Capture){at, NULL}; return at;
    case ITEM_CLOSE: return capture->end = at;
    case ITEM_BALANCE: return pass_balance(matcher, item->pair, at);
    case ITEM_FRONTIER: return is_frontier(matcher, item, at) ? at : NULL;
    case ITEM_REPEAT: return pass_repeat(matcher, *capture, at);
    case ITEM_AT_END: return at == matcher->subject_end ? at : NULL;
    default: matcher->error = item->error; return NULL;
    }
}

static const char *match_from(Matcher *matcher, const PatternItem *item, const char *at,
                              int depth) {
    if (depth > MAX_DEPTH) {
        matcher->error = "pattern too complex";
        return NULL;
    }
    for (; at && item->kind != ITEM_DONE; item++) {
        count_work(matcher, WORK_OF_ATTEMPT);
        if (item->quantifier && takes_byte(matcher, item, at))
            return (item->quantifier == '-' ? match_lazily : match_greedily)(matcher, item, at,
                                                                             depth + 1);
        if (!item->quantifier || item->quantifier == '+')
            at = pass(matcher, item, at);
    }
    return at;
}

const char *pattern_match(Matcher *matcher, const char *at) {
    count_work(matcher, WORK_OF_ATTEMPT);
    return match_from(matcher, matcher->items, at, 0);
}
