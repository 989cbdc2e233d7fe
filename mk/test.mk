# Tests: cmocka programs in tests/unit, and pytest suites that drive the real commands.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
PYTEST ?= $(firstword $(foreach name,pytest-3 pytest,$(call have_program,$(name))))

$(BUILD)/obj/tests/unit/%.o: LIBRARY_CFLAGS += $(call library_cflags,cmocka)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(PROGRAM_LIBS) $(call library_flags,cmocka) -o $@

.PHONY: test check test-programs
test-programs: all $(UNIT_TESTS)

test:
	@tools/install-dependencies test
	@$(MAKE) $(JOBS) test-programs
	@$(MAKE) check

# TESTS passes files or options to pytest, such as TESTS='-k placement'.
check: test-programs
	@PERFCAMP_BUILD='$(abspath $(BUILD))' $(PYTEST) $(if $(SANITIZE),-m 'not slow') $(TESTS)
