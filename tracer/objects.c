#include "tracer/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

struct search {
    struct object *object;
    size_t number;
    word address;
};

static int consider(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    struct object *object = search->object;
    object->path = info->dlpi_name;
    object->place = (struct raw_object){.begin = UINT64_MAX, .bias = info->dlpi_addr};
    object->dynamic = NULL;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        word begin = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC) object->dynamic = (const void *)begin;
        if (info->dlpi_phdr[i].p_type != PT_LOAD) continue;
        if (begin < object->place.begin) object->place.begin = begin;
        object->place.end = begin + info->dlpi_phdr[i].p_memsz;
    }
    if (object->number == search->number || object_holds(object, search->address)) return 1;
    object->number++;
    return 0;
}

bool object_numbered(size_t number, struct object *object) {
    object->number = 0;
    return dl_iterate_phdr(consider, &(struct search){object, number, UINTPTR_MAX});
}

bool object_holding(word address, struct object *object) {
    object->number = 0;
    return dl_iterate_phdr(consider, &(struct search){object, SIZE_MAX, address});
}

bool object_is_tracer(const struct object *object) {
    return object_holds(object, (word)object_is_tracer);
}

const char *object_find_name(const struct object *object, bool (*is_sought)(const char *name)) {
    word names = 0, size = 0;
    for (const Elf64_Dyn *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
    /* The loader leaves a read-only section, such as the kernel's own, as it is in the file. */
    if (!names || !object_holds(object, names)) return NULL;
    for (const char *name = (const char *)names; (word)name < names + size;
         name += strlen(name) + 1)
        if (is_sought(name)) return name;
    return NULL;
}

static int read_version(struct dl_phdr_info *info, size_t size, void *version) {
    (void)size;
    *(unsigned long long *)version = info->dlpi_adds;
    return 1;
}

unsigned long long objects_version(void) {
    unsigned long long version = 0;
    dl_iterate_phdr(read_version, &version);
    return version;
}

/* The handle of OBJECT, if it or a library that it needs has SYMBOL. */
static void *open_if_providing(const struct object *object, const char *symbol) {
    if (!*object->path || object_is_tracer(object)) return NULL;
    void *handle = dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle || dlsym(handle, symbol)) return handle;
    dlclose(handle);
    return NULL;
}

void *objects_providing(const char *symbol, word caller) {
    int kept = errno;
    struct object user, provider;
    void *handle = NULL;
    bool global = object_holding((word)dlsym(RTLD_NEXT, symbol), &provider);
    /* What became global only after the caller was loaded is not what the caller is bound to. */
    if (object_holding(caller, &user) && !(global && provider.number < user.number))
        handle = open_if_providing(&user, symbol);
    if (!handle && global) handle = RTLD_NEXT;
    for (size_t number = 0; !handle && object_numbered(number, &provider); number++)
        handle = open_if_providing(&provider, symbol);
    dlerror();
    errno = kept;
    return handle;
}

void objects_find_next(void **next, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) next[i] = dlsym(RTLD_NEXT, names[i]);
}
