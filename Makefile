# `make help` lists the targets. BUILD names the output folder, so that builds with other flags,
# such as the sanitizers', can stand side by side.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wconversion -Wno-sign-conversion $(if $(WERROR),-Werror)
PACKAGES = sqlite3 libelf libdw libzstd liblzma zlib libtraceevent
PACKAGE_INCLUDES := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES)))
PROJECT_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc -Iinclude $(PACKAGE_INCLUDES)
TEST_FLAGS = -Itests -DBUILD_DIR='"$(abspath $(BUILD))"'
COMPILE = $(CC) $(PROJECT_FLAGS) $(WARNINGS) -pthread -fPIC -fvisibility=hidden -MMD -MP \
	$(SANITIZE) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZE) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LIBRARIES := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -liberty -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
INTERNAL_SOURCES := $(filter-out src/cli/%,$(wildcard src/*/*.c))
CLI_SOURCES := $(filter-out %_main.c,$(wildcard src/cli/*.c))
COMMANDS := $(patsubst src/cli/%_main.c,$(BUILD)/%,$(wildcard src/cli/*_main.c))
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/*_test.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzz.c))

.PHONY: all tests fuzzers clean help
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS) ## build the commands and the library
tests: all $(TESTS) ## build the tests; scripts/test runs them
fuzzers: $(FUZZERS)

$(BUILD)/obj/src/%.o: src/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) -c -o $@ $<

# The compiler's dependency files leave out what the assembler includes.
$(call objects,$(shell grep -l EMBED_FILE src/*/*.c)): \
	$(wildcard sql/*/*.sql sql/*/*/*.sql src/*/*.html src/*/*.css src/*/*.js)

$(BUILD)/obj/internal.a: $(call objects,$(INTERNAL_SOURCES))
$(BUILD)/obj/cli.a: $(call objects,$(CLI_SOURCES))
$(BUILD)/obj/support.a: $(call objects,$(SUPPORT_SOURCES))
$(BUILD)/%.a:
	rm -f $@
	$(AR) rcs $@ $^

$(COMMANDS): $(BUILD)/%: $(BUILD)/obj/src/cli/%_main.o $(BUILD)/obj/cli.a $(BUILD)/obj/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES)

TEST_ARCHIVES = $(BUILD)/obj/support.a $(BUILD)/obj/internal.a
$(TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $(TEST_LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES) -lcmocka

print-%:
	@echo $($*)

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

-include $(wildcard $(BUILD)/obj/*/*/*.d)
