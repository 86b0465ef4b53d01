/* Decides which of the calls beneath a public call fails. A place that can fail is a site. */
#ifndef TESTS_FAULTS_FAULT_H
#define TESTS_FAULTS_FAULT_H

#include <uni20/status.h>

typedef enum fault_mode {
    FAULT_ONCE,      /* one site fails */
    FAULT_SHORTAGE,  /* one driver call runs out of memory */
    FAULT_FAMINE,    /* so does every later call of that function */
    FAULT_SAME_CALL, /* a site fails, and every later call of that function */
    FAULT_ALL_CALLS, /* a site fails, and every later one */
    FAULT_STICKY,    /* a driver call loses the device; all later ones fail until the reset */
    FAULT_MODES
} fault_mode;

typedef enum fault_site {
    SITE_HEAP,   /* host memory, a thread or a handle */
    SITE_DRIVER, /* a driver call */
    SITE_WORK    /* one that enqueues the caller's work, which nothing can stand in for */
} fault_site;

/* What has happened since the last reset. */
typedef struct fault_log {
    const char *first; /* the function that failed first, or NULL */
    unsigned statuses; /* a bit for each status that was injected */
    bool work_was_refused;
} fault_log;

/* Fails this thread's site number `index`, counting from 0, until fault_disarm(). */
void fault_arm(fault_mode mode, int index);
void fault_disarm(void);
void fault_reset(void);
bool fault_is_armed(void);

/* While paused, sites neither count nor fail. */
void fault_pause(bool paused);

/* Each site asks this first: UNI20_OK, or how to fail. */
uni20_status fault_at(fault_site site, const char *function);

fault_log fault_history(void);
const char *fault_mode_name(fault_mode mode);

/* heap.c: the library's live heap blocks and handles. Tables keep their chunks by design. */
long heap_blocks(void);
long heap_handles(void);

/* Stops counting the blocks that are live now, which must never be freed. */
void heap_forget_blocks(void);

/* If set, sees each block that the armed thread frees. */
extern void (*heap_free_hook)(const void *block);

/* Set only around the host driver, since CUDA's own threads pass through the same wrapper. */
extern _Thread_local bool heap_threads_can_fail;

#endif
