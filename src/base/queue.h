/* A bounded queue of fixed-size items between threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char *items;
    size_t capacity, item_size, first, count;
    bool closed;
};

void queue_init(struct queue *queue, size_t capacity, size_t item_size);
void queue_deinit(struct queue *queue);

/* Waits for room. False if the queue is closed. */
bool queue_put(struct queue *queue, const void *item);
/* Waits for an item. False once the queue is closed and empty. */
bool queue_take(struct queue *queue, void *item);
/* Either side may close it. */
void queue_close(struct queue *queue);
