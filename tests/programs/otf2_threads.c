/* Writes threads/traces.otf2 as Score-P records two OpenMP threads that want one lock.
 * A tick is a microsecond. */
#include <otf2/otf2.h>

enum { MAIN, PARALLEL, SET_LOCK, BARRIER, REGIONS, OFFSET = 5000 };

static const struct {
    const char *name;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
} REGION[] = {
    {"main", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    {"!$omp parallel", OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP},
    {"omp_set_lock", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_OPENMP},
    {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER, OTF2_PARADIGM_OPENMP},
};

static void write_team_member(OTF2_EvtWriter *out, uint64_t wanted, uint64_t held,
                              uint64_t released, uint64_t done) {
    OTF2_EvtWriter_Enter(out, NULL, OFFSET + 20, PARALLEL);
    OTF2_EvtWriter_Enter(out, NULL, OFFSET + wanted, SET_LOCK);
    OTF2_EvtWriter_ThreadAcquireLock(out, NULL, OFFSET + held, OTF2_PARADIGM_OPENMP, 0, 0);
    OTF2_EvtWriter_Leave(out, NULL, OFFSET + held, SET_LOCK);
    OTF2_EvtWriter_ThreadReleaseLock(out, NULL, OFFSET + released, OTF2_PARADIGM_OPENMP, 0, 0);
    OTF2_EvtWriter_Enter(out, NULL, OFFSET + done, BARRIER);
    OTF2_EvtWriter_Leave(out, NULL, OFFSET + 80, BARRIER);
    OTF2_EvtWriter_Leave(out, NULL, OFFSET + 80, PARALLEL);
}

static void write_definitions(OTF2_GlobalDefWriter *out) {
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000, OFFSET, 100, OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < REGIONS; i++) {
        OTF2_GlobalDefWriter_WriteString(out, i, REGION[i].name);
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, i, REGION[i].role, REGION[i].paradigm,
                                         OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(out, 0, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(out, 0, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 12, 0);
    OTF2_GlobalDefWriter_WriteLocation(out, UINT64_C(1) << 32, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 8,
                                       0);
}

static OTF2_FlushType flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                            void *caller, bool final) {
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

int main(void) {
    OTF2_Archive *archive =
        OTF2_Archive_Open("threads", "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &(OTF2_FlushCallbacks){flush, NULL}, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_EvtWriter *first = OTF2_Archive_GetEvtWriter(archive, 0);
    OTF2_EvtWriter_Enter(first, NULL, OFFSET, MAIN);
    OTF2_EvtWriter_ThreadFork(first, NULL, OFFSET + 20, OTF2_PARADIGM_OPENMP, 2);
    write_team_member(first, 30, 30, 59, 70);
    OTF2_EvtWriter_ThreadJoin(first, NULL, OFFSET + 80, OTF2_PARADIGM_OPENMP);
    OTF2_EvtWriter_Leave(first, NULL, OFFSET + 100, MAIN);
    write_team_member(OTF2_Archive_GetEvtWriter(archive, UINT64_C(1) << 32), 35, 60, 75, 80);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
