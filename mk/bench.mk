# Speed and memory, as ratios to peers. BENCH names some of bench/*.py, such as BENCH=merge.

.PHONY: bench
bench: all
	@PERFCAMP_BUILD='$(abspath $(BUILD))' python3 -m bench $(BENCH)
