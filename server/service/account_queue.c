#include "server/service/account_queue.h"

#define RETRY_AFTER SECOND

// A batch is short, so that a join behind it does not wait for long.
enum { MAX_BYTES = 32 << 20, MAX_BATCH = 512, FEW_REQUESTS = 64 };

static size_t bytes_of(const AccountRequest *request) {
    return sizeof *request + sizeof(AccountOrigin) + (request->value ? strlen(request->value) : 0);
}

static void push(AccountBatch *batch, AccountRequest request, AccountOrigin origin) {
    list_push(&batch->requests, request);
    list_push(&batch->origins, origin);
}

void account_batch_free(AccountBatch *batch) {
    account_requests_free(&batch->requests);
    list_free(&batch->origins);
}

bool account_queue_recover(AccountQueue *queue, Disk *disk, Database *database,
                           AccountRequests *journalled, Error *error) {
    queue->store->destroy(queue->store);
    queue->store = sqlite_store_create(disk, database);
    queue->last_serial = database_serial(database);
    uint32_t kept = 0;
    list_each (change, journalled) {
        if (change->serial <= queue->last_serial) {
            account_request_free(change);
            continue;
        }
        queue->last_serial = change->serial;
        journalled->items[kept++] = *change;
    }
    journalled->count = kept;
    return database_run(database, journalled, error);
}

void account_queue_wait(AccountQueue *queue) {
    if (queue->is_running)
        queue->store->is_done(queue->store, true);
}

void account_queue_close(AccountQueue *queue) {
    account_queue_wait(queue);
    account_batch_free(&queue->running);
    account_batch_free(&queue->passing);
    account_batch_free(&queue->waiting);
    queue->store->destroy(queue->store);
}

static bool may_pass(const AccountQueue *queue, const AccountRequest *request,
                     const AccountOrigin *origin) {
    if (request->op != ACCOUNT_READ_USER || !origin->ticket)
        return false;
    list_each (earlier, &queue->waiting.requests)
        if (earlier->op != ACCOUNT_TALLY && strcmp(earlier->user, request->user) == 0)
            return false;
    return true;
}

void account_queue_add(AccountQueue *queue, AccountRequest request, AccountOrigin origin) {
    if (account_request_changes(&request)) {
        request.serial = ++queue->last_serial;
        if (queue->persistence)
            origin.write = persistence_add_account_change(queue->persistence, &request);
    }
    queue->bytes += bytes_of(&request);
    push(may_pass(queue, &request, &origin) ? &queue->passing : &queue->waiting, request, origin);
}

bool account_queue_is_full(const AccountQueue *queue) {
    return queue->bytes > MAX_BYTES;
}

bool account_queue_is_full_for(const AccountQueue *queue, uint32_t own) {
    return queue->bytes > (own > FEW_REQUESTS ? MAX_BYTES - MAX_BYTES / 4 : MAX_BYTES);
}

// Serials rise along a batch, among the reads, which have none.
static AccountOrigin *find_in(const AccountBatch *batch, uint64_t serial) {
    const AccountRequest *requests = batch->requests.items;
    for (uint32_t low = 0, high = batch->requests.count; low < high;) {
        uint32_t middle = low + (high - low) / 2, change = middle;
        while (change < high && !requests[change].serial)
            change++;
        if (change < high && requests[change].serial == serial)
            return &batch->origins.items[change];
        if (change < high && requests[change].serial < serial)
            low = change + 1;
        else
            high = middle;
    }
    return NULL;
}

AccountOrigin *account_queue_find(AccountQueue *queue, uint64_t serial) {
    AccountOrigin *origin = find_in(&queue->running, serial);
    return origin ? origin : find_in(&queue->waiting, serial);
}

// While the journal cannot be written, reads pass the changes that wait for it.
static void gather_batch(AccountQueue *queue) {
    AccountBatch *waiting = &queue->waiting;
    const Persistence *persistence = queue->persistence;
    uint64_t written = persistence ? persistence_last_good_write(persistence) : 0;
    bool reads_pass = persistence && persistence_trouble(persistence);
    uint32_t kept = 0, i = 0;
    for (; i < waiting->requests.count && queue->running.requests.count < MAX_BATCH; i++) {
        bool is_blocked = waiting->origins.items[i].write > written;
        if (is_blocked && !reads_pass)
            break;
        if (!is_blocked) {
            push(&queue->running, waiting->requests.items[i], waiting->origins.items[i]);
            continue;
        }
        waiting->requests.items[kept] = waiting->requests.items[i];
        waiting->origins.items[kept++] = waiting->origins.items[i];
    }
    if (kept == i)
        return;
    for (; i < waiting->requests.count; i++) {
        waiting->requests.items[kept] = waiting->requests.items[i];
        waiting->origins.items[kept++] = waiting->origins.items[i];
    }
    waiting->requests.count = waiting->origins.count = kept;
}

// A batch that has failed is run again.
static void start_batch(AccountQueue *queue) {
    AccountBatch *passing = &queue->passing;
    for (uint32_t i = 0; i < passing->requests.count; i++)
        push(&queue->running, passing->requests.items[i], passing->origins.items[i]);
    passing->requests.count = passing->origins.count = 0;
    gather_batch(queue);
    if (!queue->running.requests.count)
        return;
    queue->is_running = true;
    queue->store->start(queue->store, &queue->running.requests);
}

static void note_outcome(AccountQueue *queue, Micros now) {
    if (queue->store->has_succeeded && *queue->trouble)
        log_line(queue->log, LOG_WARNING, "the database of users has recovered");
    bool was_well = !*queue->trouble;
    queue->trouble[0] = '\0';
    if (queue->store->has_succeeded)
        return;
    queue->retry_at = now + RETRY_AFTER;
    snprintf(queue->trouble, sizeof queue->trouble, "the database of users cannot be used: %.100s",
             queue->store->error.message);
    if (was_well)
        log_line(queue->log, LOG_WARNING, "%s. Changes wait for it, and it is tried every second",
                 queue->trouble);
}

bool account_queue_work(AccountQueue *queue, Micros now, AccountBatch *done) {
    if (!queue->is_running && now >= queue->retry_at)
        start_batch(queue);
    if (!queue->is_running || !queue->store->is_done(queue->store, false))
        return false;
    queue->is_running = false;
    note_outcome(queue, now);
    if (!queue->store->has_succeeded)
        return false;
    *done = queue->running;
    queue->running = (AccountBatch){0};
    uint64_t serial = 0;
    list_each (request, &done->requests) {
        queue->bytes -= bytes_of(request);
        serial = request->serial ? request->serial : serial;
    }
    if (queue->persistence)
        persistence_forget_account_changes(queue->persistence, serial);
    return true;
}
