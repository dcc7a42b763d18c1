// How long a board of a million users takes to give its top and one user's rank.
// Usage: bench_boards FILE, which it makes and leaves behind.
#include "base/random.h"
#include "server/accounts/database.h"
#include "tests/bench/measure.h"

enum { USERS = 1000000, BATCH = 20000, READS = 1000 };

static void run(Database *database, AccountRequests *requests) {
    Error error;
    if (!database_run(database, requests, &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static AccountRequest *add_request(AccountRequests *requests, AccountOp op, const char *board,
                                   uint32_t user) {
    AccountRequest request = {.op = op, .limit = 10};
    snprintf(request.key, sizeof request.key, "%s", board);
    snprintf(request.user, sizeof request.user, "guest-%016x", user);
    list_push(requests, request);
    return &requests->items[requests->count - 1];
}

static void fill(Database *database, const char *board, double (*score)(Random *)) {
    Random random = {1};
    for (uint32_t first = 0; first < USERS; first += BATCH) {
        AccountRequests requests = {0};
        for (uint32_t i = 0; i < BATCH; i++) {
            AccountRequest *tally = add_request(&requests, ACCOUNT_TALLY, board, first + i);
            tally->serial = database_serial(database) + 1 + i;
            tally->add = score(&random);
        }
        run(database, &requests);
        account_requests_free(&requests);
    }
}

static void print_row(Database *database, const char *board, double (*score)(Random *)) {
    fill(database, board, score);
    Random random = {2};
    double total = 0, slowest = 0;
    for (int i = 0; i < READS; i++) {
        AccountRequests requests = {0};
        add_request(&requests, ACCOUNT_READ_BOARD, board, random_below(&random, USERS));
        double start = wall_ms();
        run(database, &requests);
        double taken = wall_ms() - start;
        assert(json_object_get(requests.items[0].results, "you"));
        total += taken;
        slowest = greater(slowest, taken);
        account_requests_free(&requests);
    }
    printf("The top and a rank among a million %s: %.2f ms, and at most %.2f in %d reads\n", board,
           total / READS, slowest, READS);
}

static double wins(Random *random) {
    return 1 + random_below(random, 1 + random_below(random, 200));
}

// Dense and all different, which is what the tree of counts likes least.
static double times(Random *random) {
    return random_between(random, 64, 128);
}

int main(int count, char **arguments) {
    Error error;
    Database *database = database_open(count > 1 ? arguments[1] : NULL, &error);
    if (!database) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    print_row(database, "counts of wins", wins);
    print_row(database, "different scores", times);
    database_close(database);
    return 0;
}
