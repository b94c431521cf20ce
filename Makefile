# `make help` lists the targets. BUILD names the output folder, so that builds with other flags,
# such as the sanitizers', can stand side by side.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

VERSION := $(shell sed -n 's/.*define CPEXPORT_VERSION "\(.*\)"/\1/p' include/cpexport.h)
SONAME = libcpexport.so.0
LIBRARY_FILES = libcpexport.a $(SONAME) libcpstack.so

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wconversion -Wno-sign-conversion $(if $(WERROR),-Werror)
PACKAGES = sqlite3 libelf libdw libzstd liblzma zlib libdeflate libseccomp
PACKAGE_INCLUDES := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES) libcurl))
PROJECT_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc -Iinclude -I$(BUILD)/generated \
	$(PACKAGE_INCLUDES)
TEST_FLAGS = -Itests -DBUILD_DIR='"$(abspath $(BUILD))"'
# No LTO: the static library is made by editing the symbols of finished code.
COMPILE = $(CC) $(PROJECT_FLAGS) $(WARNINGS) -pthread -fPIC -fvisibility=hidden -MMD -MP \
	$(SANITIZE) $(CPPFLAGS) $(CFLAGS) -fno-lto
LINK = $(CC) -pthread $(SANITIZE) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LIBRARIES := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lZydis -lmd -liberty -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
programs = $(patsubst %.c,$(BUILD)/%,$(wildcard $(1)))
files_under = $(sort $(shell find $(1) -type f -name '$(2)'))
SOURCES := $(call files_under,src,*.c)
INTERNAL_SOURCES := $(filter-out src/cli/% src/cpstack/extension.c,$(SOURCES))
LIBRARY_OBJECTS := $(call objects,$(filter-out src/cpstack/% src/query/% src/fleet/% src/web/%,$(INTERNAL_SOURCES)))
# Those that call SQLite, built again to call the host's.
HOSTED_SOURCES := $(filter src/cpstack/% src/naming/% src/store/%,$(SOURCES))
HOSTED_OBJECTS := $(HOSTED_SOURCES:%.c=$(BUILD)/obj/hosted/%.o)
CLI_SOURCES := $(filter-out %_main.c,$(filter src/cli/%,$(SOURCES)))
COMMAND_NAMES := $(patsubst src/cli/%_main.c,%,$(wildcard src/cli/*_main.c))
COMMANDS := $(COMMAND_NAMES:%=$(BUILD)/%)
TESTS := $(call programs,$(call files_under,tests,*_test.c))
TEST_TOOLS := $(call programs,tests/tools/*.c)
FUZZERS := $(call programs,tests/fuzz/*_fuzz.c)
GENERATED = $(BUILD)/generated/schema_tables.h

.PHONY: all generated test-tools tests fuzzers coverage install uninstall deb clean help
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS) $(addprefix $(BUILD)/,$(LIBRARY_FILES)) ## build the commands and the libraries
test-tools: $(TEST_TOOLS)
tests: all test-tools $(TESTS) ## build the tests; scripts/test runs them
fuzzers: $(FUZZERS)
generated: $(GENERATED)

$(GENERATED): scripts/describe-tables $(addprefix sql/schema/,perf_tables.sql tables.sql)
	@mkdir -p $(@D)
	$^ >$@

$(BUILD)/obj/src/%.o: src/%.c | generated
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/hosted/%.o: %.c | generated
	@mkdir -p $(@D)
	$(COMPILE) -include src/cpstack/host_sqlite.h -c -o $@ $<

$(BUILD)/obj/tests/%.o: tests/%.c | generated
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) -c -o $@ $<

# The compiler's dependency files leave out what the assembler includes.
EMBEDDING := $(shell grep -l EMBED_FILE $(SOURCES))
$(call objects,$(EMBEDDING) $(EMBEDDING:%=hosted/%)): $(call files_under,sql src/web/page,*)

# One object in which all but the public functions are local, so that none can clash.
$(BUILD)/obj/library.o: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib -o $@ $^
	$(OBJCOPY) --localize-hidden $@

$(BUILD)/libcpexport.a: $(BUILD)/obj/library.o
$(BUILD)/obj/internal.a: $(call objects,$(INTERNAL_SOURCES))
$(BUILD)/obj/hosted.a: $(HOSTED_OBJECTS)
$(BUILD)/obj/cli.a: $(call objects,$(CLI_SOURCES))
$(BUILD)/obj/support.a: $(call objects,$(wildcard tests/support/*.c))
$(BUILD)/%.a:
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(SONAME),--exclude-libs,ALL -o $@ $^ $(LIBRARIES)
	ln -sf $(SONAME) $(BUILD)/libcpexport.so

# Not linked to libsqlite3: the host may have another version built in.
$(BUILD)/libcpstack.so: $(addprefix $(BUILD)/obj/,hosted/src/cpstack/extension.o hosted.a internal.a)
	$(LINK) -shared -Wl,--exclude-libs,ALL -o $@ $^ -lm

$(COMMANDS): $(BUILD)/%: $(BUILD)/obj/src/cli/%_main.o $(BUILD)/obj/cli.a $(BUILD)/libcpexport.a \
		$(BUILD)/obj/internal.a
	$(LINK) -o $@ $^ $(LIBRARIES)

# The other commands and the library stay free of it.
$(BUILD)/cpfleet $(filter $(BUILD)/tests/fleet/%,$(TESTS)): \
	private LIBRARIES += $(shell $(PKG_CONFIG) --libs libcurl)

TEST_ARCHIVES = $(BUILD)/obj/support.a $(BUILD)/obj/internal.a
$(TESTS) $(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $(TEST_LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/tests/api/faults_test: TEST_LDFLAGS = \
	$(foreach function,malloc calloc realloc strdup strndup file_write_at,-Wl,--wrap=$(function))

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES) -lcmocka

coverage: ## run all tests, and report the lines of src/ that they reach
	BUILD=$(BUILD)/coverage scripts/coverage

COOKBOOK := $(wildcard sql/cookbook/*.sql)
COMPLETIONS = $(DATADIR)/bash-completion/completions
MAN_PAGES = $(COMMAND_NAMES:%=$(BUILD)/man/%.1)

$(BUILD)/man/%.1: docs/%.md $(wildcard docs/cp*-*.md) scripts/packaging/make-man include/cpexport.h
	@mkdir -p $(@D)
	scripts/packaging/make-man $< $(VERSION) >$@

install: all $(MAN_PAGES) ## install under PREFIX (default /usr/local), inside DESTDIR
	install -D -t "$(DESTDIR)$(BINDIR)" $(COMMANDS)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(addprefix $(BUILD)/,$(LIBRARY_FILES))
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libcpexport.so"
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" include/cpexport.h
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(VERSION)|; s|@LIBRARIES@|$(LIBRARIES)|' scripts/packaging/cpexport.pc.in | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/cpexport.pc"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(MAN_PAGES)
	sed 's|@COMMANDS@|$(COMMAND_NAMES)|' scripts/packaging/completion.bash | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(COMPLETIONS)/cpexport"
	for name in $(filter-out cpexport,$(COMMAND_NAMES)); do \
		ln -sf cpexport "$(DESTDIR)$(COMPLETIONS)/$$name" || exit; done
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/cpexport/cookbook" $(COOKBOOK)

uninstall: ## remove what install put there
	rm -f "$(DESTDIR)$(INCLUDEDIR)/cpexport.h" $(foreach name,$(COMMAND_NAMES), \
		"$(DESTDIR)$(BINDIR)/$(name)" "$(DESTDIR)$(DATADIR)/man/man1/$(name).1" \
		"$(DESTDIR)$(COMPLETIONS)/$(name)")
	rm -f $(foreach name,$(LIBRARY_FILES) libcpexport.so pkgconfig/cpexport.pc, \
		"$(DESTDIR)$(LIBDIR)/$(name)")
	rm -rf "$(DESTDIR)$(DATADIR)/cpexport"

deb: all $(MAN_PAGES) ## make a Debian package in the build folder
	+BUILD=$(BUILD) scripts/packaging/make-deb $(VERSION)

print-%:
	@echo $($*)

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

-include $(patsubst %.c,$(BUILD)/obj/%.d,$(SOURCES) $(call files_under,tests,*.c)) $(HOSTED_OBJECTS:.o=.d)
