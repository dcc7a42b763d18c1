#include "server/daemon/pool.h"

// Waking the loop costs more than an idle room's turn.
enum { LONG_QUEUE = 8 };

typedef struct {
    LIST(Job *) jobs;
    uint32_t first;
} JobQueue;

typedef struct {
    uv_cond_t has_work;
    bool is_woken;
} Sleeper;

typedef struct {
    Workers workers; // first, so that its calls can find the rest
    LIST(uv_thread_t) threads;
    uv_async_t wake;
    uint32_t untaken; // jobs, as the loop counts them

    uv_mutex_t lock; // of all below
    uv_cond_t has_done;
    JobQueue waiting, done;
    LIST(Sleeper *) sleepers;
    bool is_stopping;
} Pool;

static Job *take_first(JobQueue *queue) {
    if (queue->first == queue->jobs.count)
        return NULL;
    Job *job = queue->jobs.items[queue->first++];
    if (2 * queue->first >= queue->jobs.count) {
        queue->jobs.count -= queue->first;
        memmove((void *)queue->jobs.items, (void *)(queue->jobs.items + queue->first),
                queue->jobs.count * sizeof(Job *));
        queue->first = 0;
    }
    return job;
}

static bool has_long_queue(const Pool *pool) {
    return pool->waiting.jobs.count - pool->waiting.first > LONG_QUEUE;
}

static void await_work(Pool *pool, Sleeper *self) {
    self->is_woken = false;
    list_push(&pool->sleepers, self);
    while (!self->is_woken)
        uv_cond_wait(&self->has_work, &pool->lock);
}

// The last to have slept, whose caches and heap are the ones in use. So a daemon that one thread
// can carry keeps to one.
static void wake_one(Pool *pool) {
    Sleeper *sleeper = pool->sleepers.items[--pool->sleepers.count];
    sleeper->is_woken = true;
    uv_cond_signal(&sleeper->has_work);
}

static void work(void *context) {
    Pool *pool = context;
    Sleeper self;
    uv_cond_init(&self.has_work);
    uv_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        Job *job = take_first(&pool->waiting);
        if (!job) {
            await_work(pool, &self);
            continue;
        }
        uv_mutex_unlock(&pool->lock);
        job_run(job);
        uv_mutex_lock(&pool->lock);
        list_push(&pool->done.jobs, job);
        if (has_long_queue(pool))
            continue;
        uv_mutex_unlock(&pool->lock);
        uv_cond_signal(&pool->has_done);
        uv_async_send(&pool->wake);
        uv_mutex_lock(&pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
    uv_cond_destroy(&self.has_work);
}

static void start(Workers *workers, Job *job) {
    Pool *pool = (Pool *)workers;
    pool->untaken++;
    uv_mutex_lock(&pool->lock);
    uint32_t position = pool->waiting.jobs.count;
    while (position > pool->waiting.first &&
           pool->waiting.jobs.items[position - 1]->rank > job->rank)
        position--;
    list_insert(&pool->waiting.jobs, position, job);
    if (pool->sleepers.count)
        wake_one(pool);
    uv_mutex_unlock(&pool->lock);
}

static Job *take_done(Workers *workers, bool waits) {
    Pool *pool = (Pool *)workers;
    uv_mutex_lock(&pool->lock);
    Job *job;
    while (!(job = take_first(&pool->done)) && waits)
        uv_cond_wait(&pool->has_done, &pool->lock);
    uv_mutex_unlock(&pool->lock);
    pool->untaken -= job != NULL;
    return job;
}

Micros pool_patience(Workers *workers) {
    return ((Pool *)workers)->untaken > LONG_QUEUE ? MILLISECOND : FOREVER;
}

void pool_doze(Workers *workers, Micros duration) {
    Pool *pool = (Pool *)workers;
    uv_mutex_lock(&pool->lock);
    if (!pool->done.jobs.count)
        uv_cond_timedwait(&pool->has_done, &pool->lock, 1000 * (uint64_t)duration);
    uv_mutex_unlock(&pool->lock);
}

Workers *pool_create(uv_loop_t *loop, uint32_t threads, Error *error) {
    Pool *pool = memory_zeroed(1, sizeof *pool);
    pool->workers = (Workers){threads, start, take_done};
    uv_mutex_init(&pool->lock);
    uv_cond_init(&pool->has_done);
    // It only ends the wait for sockets. The work is done after the wait, whatever ended it.
    uv_async_init(loop, &pool->wake, NULL);
    pool->wake.data = pool;
    while (pool->threads.count < threads) {
        uv_thread_t thread;
        int status = uv_thread_create(&thread, work, pool);
        if (status != 0) {
            error_set(error, ERROR_BUSY,
                      "cannot start %u threads: %s; ask for fewer with --threads", threads,
                      uv_strerror(status));
            pool_destroy(&pool->workers);
            return NULL;
        }
        list_push(&pool->threads, thread);
    }
    return &pool->workers;
}

static void free_pool(uv_handle_t *wake) {
    free(wake->data);
}

void pool_destroy(Workers *workers) {
    Pool *pool = (Pool *)workers;
    uv_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    while (pool->sleepers.count)
        wake_one(pool);
    uv_mutex_unlock(&pool->lock);
    list_each (thread, &pool->threads)
        uv_thread_join(thread);
    list_free(&pool->threads);
    list_free(&pool->waiting.jobs);
    list_free(&pool->done.jobs);
    list_free(&pool->sleepers);
    uv_cond_destroy(&pool->has_done);
    uv_mutex_destroy(&pool->lock);
    uv_close((uv_handle_t *)&pool->wake, free_pool);
}
