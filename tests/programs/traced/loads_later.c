/* Runs the main() of a library that it opens for itself alone, as Python opens its modules. */
#include <dlfcn.h>

#include "work.h"

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    return ((int (*)(int, char **))dlsym(library, "main"))(argc - 1, argv + 1);
}
