# The ladder as a program of its own, for bench/ladder.py.

$(BUILD)/bench/ladder: $(BUILD)/obj/bench/ladder.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(PROGRAM_LIBS) -o $@

bench: $(BUILD)/bench/ladder
