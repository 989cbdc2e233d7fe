#include <dlfcn.h>
#include <stdlib.h>

#include "tracer/gomp.h"
#include "tracer/objects.h"
#include "tracer/process.h"

/* An object that calls a runtime which was not there when the program started. */
struct user {
    struct gomp gomp;
    struct object object;
    struct user *older;
};

static const char SURE_ENTRY[] = "omp_set_lock";
static struct gomp at_start;
static struct object tracer;
static struct user *_Atomic users;
static _Thread_local const struct gomp *running;

static void find_entries(struct gomp *gomp, void *handle) {
    static const char *const NAMES[] = {
#define TASK(name) #name,
#define FORK(name, ...) #name,
#define GOMP(name, ...) #name,
#include "tracer/gomp.def"
    };
    for (size_t i = 0; i < GOMP_ENTRIES; i++) gomp->next[i] = dlsym(handle, NAMES[i]);
    /* Only gcc's own runtime serves gcc's plugins. */
    struct object runtime;
    gomp->has_ompt = !object_holding((word)dlsym(handle, "GOMP_PLUGIN_fatal"), &runtime) ||
                     !object_holds(&runtime, (word)gomp->next[NEXT_omp_set_lock]);
    dlerror();
}

/* Early and all at once: dlsym() on a worker would wait for a dlopen() on its master. */
__attribute__((constructor)) static void find_at_start(void) {
    if (tracer.path) return;
    if (dlsym(RTLD_NEXT, SURE_ENTRY)) find_entries(&at_start, RTLD_NEXT);
    dlerror();
    object_holding((word)find_at_start, &tracer);
}

static const struct gomp *add_user(word caller) {
    static struct gomp without_memory;
    struct user *user = calloc(1, sizeof *user);
    struct gomp *gomp = user ? &user->gomp : &without_memory;
    void *handle = objects_providing(SURE_ENTRY, caller);
    if (handle) find_entries(gomp, handle);
    if (!user) return gomp;
    if (!object_holding(caller, &user->object))
        user->object.place = (struct raw_object){.begin = caller, .end = caller + 1};
    user->older = users;
    while (!atomic_compare_exchange_weak(&users, &user->older, user)) continue;
    struct thread *thread = process_thread();
    if (thread) process_note_objects(thread);
    return gomp;
}

const struct gomp *gomp_of(word caller) {
    if (!tracer.path) find_at_start();
    if (at_start.next[NEXT_omp_set_lock]) return &at_start;
    if (running && object_holds(&tracer, caller)) return running;
    for (const struct user *user = users; user; user = user->older)
        if (object_holds(&user->object, caller)) return &user->gomp;
    return add_user(caller);
}

void gomp_runs_code(const struct gomp *gomp) {
    running = gomp;
}

struct thread *gomp_thread(const struct gomp *gomp) {
    return gomp->has_ompt ? NULL : process_thread();
}
