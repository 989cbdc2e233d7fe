"""Other tools' real traces, against the values that their own readers give."""

import re
from collections import Counter

import pytest
from harness import need, run, sample
from traces import named, records

# duration, tasks, threads, communicators, states, event lines, pairs, messages, bytes
SIZES = {
    "epoch_1proc": (21898659139, 1, 1, 1, 3468, 4048, 43392, 576, 21176832),
    "epoch_2proc": (11528373565, 2, 2, 3, 6985, 8147, 86969, 1156, 42519104),
    "epoch_4proc": (6082352213, 4, 4, 5, 15007, 17579, 186061, 2556, 126528528),
    "epoch_8proc": (3513565328, 8, 8, 9, 29983, 35114, 371324, 5100, 214386256),
    "omp4": (8581358106, 1, 4, 0, 114301, 114313, 1083849, 0, 0),
    "prime_v0": (1871482775, 16, 16, 17, 1407, 1424, 18482, 0, 0),
    "bt-mz.2x2": (17386750900, 2, 4, 3, 27675, 30160, 184181, 0, 0),
}
SIZE_FIELDS = (
    "duration_ns tasks threads communicators states events event_pairs communications message_bytes"
)
# running time in all, load balance, communication efficiency, parallel efficiency
EFFICIENCIES = {
    "epoch_1proc": (21882362819, 1.000000, 0.999256, 0.999256),
    "epoch_2proc": (22913392367, 0.997609, 0.996164, 0.993783),
    "epoch_4proc": (23684668073, 0.986876, 0.986446, 0.973500),
    "epoch_8proc": (26902030728, 0.982807, 0.973820, 0.957077),
    "omp4": (16769299922, 0.495413, 0.986125, 0.488539),
    "prime_v0": (18770998795, 0.656884, 0.954318, 0.626876),
    "bt-mz.2x2": (10219068543, 0.625594, 0.234877, 0.146938),
}
RUNNING = {
    "epoch_1proc": "21882362819",
    "epoch_2proc": "11429241023 11484151344",
    "epoch_4proc": "5920461325 5999910804 5882590764 5881705180",
    "epoch_8proc": "3421581672 3341930085 3371367235 3403220440 3378587977 3330076330 3335025642 "
    "3320241347",
    "omp4": "8462290992 2768502344 2759869224 2778637362",
    "prime_v0": "613587757 645665435 452445812 844034359 986278602 1025868210 821972234 1205653627 "
    "1292520160 1428055362 1174918778 1603529603 1555805915 1621702635 1712970999 1785989307",
    "bt-mz.2x2": "1114322159 4083745965 1070424129 3950576290",
}
COUNTERS = {
    "epoch_1proc": (84790848422, 45294421893, 1.8720),
    "epoch_2proc": (87640358419, 46855679955, 1.8704),
    "epoch_4proc": (88518412143, 47406198069, 1.8672),
    "epoch_8proc": (90063308642, 51191361663, 1.7593),
}
# ticks a second, length, and each region's inclusive ticks on the two ranks
ARCHIVES = {
    "ping-pong-otf2": (
        2095197216,
        418210708,
        {
            "int main(int, char**)": (417443455, 418089722),
            "MPI_Init": (404995511, 405637613),
            "MPI_Comm_size": (3178, 3034),
            "MPI_Comm_rank": (2388, 2234),
            "MPI_Send": (3709060, 3607517),
            "MPI_Recv": (3614228, 2499468),
            "MPI_Finalize": (123344, 94508),
        },
    ),
    "ping-pong-otf2-papi": (
        2095191439,
        451610534,
        {
            "int main(int, char**)": (451476474, 451335198),
            "MPI_Init": (437766276, 437599409),
            "MPI_Comm_size": (7730, 33795),
            "MPI_Comm_rank": (5364, 6206),
            "MPI_Send": (4310438, 3945734),
            "MPI_Recv": (3919988, 2885433),
            "MPI_Finalize": (192258, 89515),
        },
    ),
}
CALL_VALUES = {
    "MPI_Init": 31,
    "MPI_Comm_size": 20,
    "MPI_Comm_rank": 19,
    "MPI_Send": 1,
    "MPI_Recv": 2,
    "MPI_Finalize": 32,
}


def trace(stem):
    return sample(f"paraver/{stem}.prv.gz")


@pytest.mark.parametrize("stem", SIZES)
def test_sizes_and_efficiencies(perfcamp, stem):
    stats = perfcamp.json("trace", "stats", trace(stem))
    assert tuple(stats[field] for field in SIZE_FIELDS.split()) == SIZES[stem]
    assert stats["running_ns"] == [int(time) for time in RUNNING[stem].split()]
    running, *efficiencies = EFFICIENCIES[stem]
    assert named(stats["time_by_state"])["Running"]["time_ns"] == running
    found = [
        stats[name] for name in ("load_balance", "communication_efficiency", "parallel_efficiency")
    ]
    assert found == pytest.approx(efficiencies, abs=5e-7)
    assert stats["partial"] == []
    assert bool(stats["warnings"]) == (stem in ("omp4", "bt-mz.2x2"))
    if stem in COUNTERS:
        counters = named(stats["counters"])
        instructions, cycles, per_cycle = COUNTERS[stem]
        assert counters["PAPI_TOT_INS"]["useful"] == instructions
        assert counters["PAPI_TOT_CYC"]["useful"] == cycles
        assert stats["instructions_per_cycle"] == pytest.approx(per_cycle, abs=5e-5)


def test_states_calls_and_messages_of_four_ranks(perfcamp):
    stats = perfcamp.json("trace", "stats", trace("epoch_4proc"))
    assert {row["state"]: row["time_ns"] for row in stats["time_by_state"]} == {
        1: 23684668073,
        2: 1343970,
        3: 12974217,
        4: 11794604,
        5: 18393340,
        12: 10008713,
        13: 277424496,
        15: 12825010,
        16: 298237374,
    }
    counts = dict(
        Send=72, Recv=72, Sendrecv=5472, Bcast=1744, Barrier=16, Allreduce=64, Init=4, Finalize=4
    )
    assert {call: named(stats["calls"])[f"MPI_{call}"]["count"] for call in counts} == counts
    matrix = {
        "12 43": (325, 20523648),
        "21 34": (331, 20734824),
        "14 41 23 32": (309, 10961136),
        "13 31 24 42": (2, 41760),
    }
    found = {
        "{from}{to}".format(**row): (row["messages"], row["bytes"])
        for row in stats["message_matrix"]
    }
    assert found == {pair: traffic for pairs, traffic in matrix.items() for pair in pairs.split()}


def test_garbage_counters_get_no_total_and_every_lock_is_counted(perfcamp):
    stats = perfcamp.json("trace", "stats", trace("omp4"))
    assert named(stats["counters"])["PAPI_L3_TCM"]["useful"] is None
    assert any("PAPI_L3_TCM has no total" in warning for warning in stats["warnings"])
    assert sum(lock["acquisitions"] for lock in stats["locks"]) == 28569
    assert named(stats["functions"])["GetPixelBlue"]["where"] == "pixel-accessor.h:92"
    assert named(stats["time_by_state"])["Not created"]["time_ns"] / 3 == pytest.approx(
        5.04e9, abs=1e7
    )


def test_a_wrong_end_and_disabled_time_are_pointed_out(perfcamp):
    said = perfcamp("trace", "stats", trace("bt-mz.2x2")).stderr
    assert "duration is 1857922 ns, but the records go on to 17386750900" in said
    assert "tracing was disabled for 46.8%" in said


@pytest.mark.parametrize("stem", ["epoch_4proc", "prime_v0", "bt-mz.2x2"])
def test_rewriting_keeps_every_record_and_name(perfcamp, stem):
    perfcamp("trace", "convert", trace(stem), "copy.prv.gz")
    assert Counter(records(perfcamp / "copy.prv.gz")) == Counter(records(trace(stem)))
    before, after = (perfcamp.json("trace", "stats", path) for path in (trace(stem), "copy.prv.gz"))
    assert {**after, "warnings": 0} == {**before, "warnings": 0}


@pytest.mark.parametrize("stem", ["epoch_4proc", "bt-mz.2x2"])
def test_a_trace_survives_otf2(perfcamp, stem):
    need("otf2-print")
    perfcamp("trace", "convert", trace(stem), "copy.otf2")
    assert run("otf2-print", "--silent", "-Werror", perfcamp / "copy.otf2").stderr == ""
    before, after = (perfcamp.json("trace", "stats", path) for path in (trace(stem), "copy.otf2"))
    kept = "duration_ns communicators running_ns time_by_state calls message_matrix counters"
    for field in kept.split():
        assert after[field] == before[field]


@pytest.mark.parametrize("name", ARCHIVES)
def test_score_p_archives(perfcamp, name):
    need("otf2-print")
    ticks_per_second, length, regions = ARCHIVES[name]
    tick_ns = 1e9 / ticks_per_second
    perfcamp("trace", "convert", sample(f"otf2/{name}/traces.otf2"), "t.prv")
    stats = perfcamp.json("trace", "stats", "t.prv")
    assert (stats["duration_ns"], stats["tasks"], stats["threads"]) == (
        round(length * tick_ns),
        2,
        2,
    )
    assert (stats["communications"], stats["message_bytes"], stats["warnings"]) == (16, 8355840, [])
    counts = {row["name"]: row["count"] for row in stats["calls"] + stats["functions"]}
    assert counts == {region: 16 if region in ("MPI_Send", "MPI_Recv") else 2 for region in regions}
    assert stats["functions"][0]["where"].endswith("/score-p/ping-pong.c:5")

    lines, times, open_at, pairs = records(perfcamp / "t.prv"), Counter(), {}, Counter()
    for kind, _, _, task, _, time, *rest in lines:
        for event, value in zip(rest[::2], rest[1::2]) if kind == 2 else ():
            pairs[event, bool(value)] += 1
            if event in (50000001, 50000003, 60000019) and value:
                open_at[task, event] = time, value if event != 60000019 else None
            elif event in (50000001, 50000003, 60000019):
                begin, value = open_at.pop((task, event))
                times[task, value] += time - begin
    for region, ticks in regions.items():
        found = [times[task, CALL_VALUES.get(region)] for task in (1, 2)]
        assert found == pytest.approx([count * tick_ns for count in ticks], abs=counts[region] / 2)
    assert (pairs[40000001, True], pairs[40000001, False]) == (2, 2)
    sizes = sorted((line[13], line[3]) for line in lines if line[0] == 3)
    assert sizes == [(16384 << doubling, sender) for doubling in range(8) for sender in (1, 2)]
    assert pairs[42000059, True] == (84 if "papi" in name else 0)

    perfcamp("trace", "convert", "t.prv", "back.otf2")
    events = Counter(
        re.findall(r"^[A-Z_]+", run("otf2-print", perfcamp / "back.otf2").stdout, re.M)
    )
    assert [events[kind] for kind in ("ENTER", "LEAVE", "MPI_SEND", "MPI_RECV")] == [42, 42, 16, 16]


def test_accumulated_metrics_become_differences(perfcamp):
    need("otf2-print")
    archive = sample("otf2/ping-pong-otf2-papi/traces.otf2")
    perfcamp("trace", "convert", archive, "t.prv")
    printed = run("otf2-print", archive).stdout
    for name, event in (
        ("PAPI_TOT_CYC", 42000059),
        ("PAPI_L2_TCM", 42000007),
        ("PAPI_BR_MSP", 42000046),
    ):
        last = dict(re.findall(rf'^METRIC +(\d).*"{name}" <\d>; UINT64; (\d+)', printed, re.M))
        sums = Counter()
        for line in records(perfcamp / "t.prv"):
            sums[str(line[3] - 1)] += dict(zip(line[6::2], line[7::2])).get(event, 0) * (
                line[0] == 2
            )
        assert sums == {rank: int(total) for rank, total in last.items()}
