#include "base/queue.h"

#include <string.h>

#include "base/memory.h"

void queue_init(struct queue *queue, size_t capacity, size_t item_size) {
    *queue = (struct queue){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER,
                            .items = allocate(capacity, item_size),
                            .capacity = capacity,
                            .item_size = item_size};
}

void queue_deinit(struct queue *queue) {
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->changed);
    free(queue->items);
}

static char *slot(const struct queue *queue, size_t place) {
    return queue->items + place % queue->capacity * queue->item_size;
}

static bool signal_and_unlock(struct queue *queue, bool result) {
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return result;
}

bool queue_put(struct queue *queue, const void *item) {
    pthread_mutex_lock(&queue->lock);
    while (queue->count == queue->capacity && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    if (!queue->closed)
        memcpy(slot(queue, queue->first + queue->count++), item, queue->item_size);
    return signal_and_unlock(queue, !queue->closed);
}

bool queue_take(struct queue *queue, void *item) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->count && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    bool taken = queue->count > 0;
    if (taken) {
        memcpy(item, slot(queue, queue->first++), queue->item_size);
        queue->count--;
    }
    return signal_and_unlock(queue, taken);
}

void queue_close(struct queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    signal_and_unlock(queue, true);
}
