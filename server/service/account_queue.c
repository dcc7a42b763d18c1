#include "server/service/account_queue.h"

#define RETRY_AFTER SECOND

// A batch is short, so that a join behind it does not wait for long.
enum { MAX_BYTES = 32 << 20, MAX_BATCH = 512 };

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

bool account_queue_open(AccountQueue *queue, const char *path, AccountRequests *journalled,
                        Error *error) {
    assert(!queue->database);
    if (!(queue->database = database_open(path, error)))
        return false;
    queue->last_serial = database_serial(queue->database);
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
    return database_run(queue->database, journalled, error);
}

void account_queue_wait(AccountQueue *queue) {
    if (queue->is_running && queue->disk)
        queue->disk->wait(queue->disk, &queue->job);
}

void account_queue_close(AccountQueue *queue) {
    account_queue_wait(queue);
    account_batch_free(&queue->running);
    account_batch_free(&queue->waiting);
    database_close(queue->database);
}

void account_queue_add(AccountQueue *queue, AccountRequest request, AccountOrigin origin) {
    if (account_request_changes(&request)) {
        request.serial = ++queue->last_serial;
        if (queue->persistence)
            origin.write = persistence_add_account_change(queue->persistence, &request);
    }
    queue->bytes += bytes_of(&request);
    push(&queue->waiting, request, origin);
}

bool account_queue_is_full(const AccountQueue *queue) {
    return queue->bytes > MAX_BYTES;
}

// On the disk's thread.
static void run_batch(Job *job) {
    AccountQueue *queue = (AccountQueue *)job;
    if (!queue->database)
        queue->database = database_open(NULL, &queue->error);
    queue->has_succeeded =
        queue->database && database_run(queue->database, &queue->running.requests, &queue->error);
}

// While the folder cannot be written, reads pass the changes that wait for it.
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
    gather_batch(queue);
    if (!queue->running.requests.count)
        return;
    queue->is_running = true;
    queue->job.run = run_batch;
    atomic_store(&queue->job.is_done, false);
    if (queue->disk)
        queue->disk->start(queue->disk, &queue->job);
    else
        job_run(&queue->job);
}

static void note_outcome(AccountQueue *queue, Micros now) {
    if (queue->has_succeeded && *queue->trouble)
        log_line(queue->log, LOG_WARNING, "the database of users has recovered");
    bool was_well = !*queue->trouble;
    queue->trouble[0] = '\0';
    if (queue->has_succeeded)
        return;
    queue->retry_at = now + RETRY_AFTER;
    snprintf(queue->trouble, sizeof queue->trouble, "the database of users cannot be used: %.100s",
             queue->error.message);
    if (was_well)
        log_line(queue->log, LOG_WARNING, "%s. Changes wait for it, and it is tried every second",
                 queue->trouble);
}

bool account_queue_work(AccountQueue *queue, Micros now, AccountBatch *done) {
    if (!queue->is_running && now >= queue->retry_at)
        start_batch(queue);
    if (!queue->is_running || !atomic_load(&queue->job.is_done))
        return false;
    queue->is_running = false;
    note_outcome(queue, now);
    if (!queue->has_succeeded)
        return false;
    *done = queue->running;
    queue->running = (AccountBatch){0};
    list_each (request, &done->requests)
        queue->bytes -= bytes_of(request);
    if (queue->persistence)
        persistence_forget_account_changes(queue->persistence, database_serial(queue->database));
    return true;
}
