/* perfcamp-events NAME...: print each NAME that is no event to this node's PAPI. A program of its
 * own, since perfcamp does not link PAPI. Presets are known even where they cannot be counted. */
#include <papi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) return 1;
    for (int i = 1, code; i < argc; i++)
        if (PAPI_event_name_to_code(argv[i], &code) != PAPI_OK) printf(" %s", argv[i]);
    return 0;
}
