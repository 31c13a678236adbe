VERSION := 0.3.0
BUILD ?= build
CFLAGS ?= -O2 -g -flto=auto
MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

LIBRARY_PACKAGES := libc6-dev libelf-dev libdw-dev libxml2-dev libzstd-dev zlib1g-dev liblzma-dev \
	libiberty-dev libxxhash-dev libzydis-dev libncurses-dev libdebuginfod-dev libyajl-dev libdeflate-dev \
	libtraceevent-dev libmd-dev
BUILD_PACKAGES := gcc $(LIBRARY_PACKAGES)
TEST_PACKAGES := libcmocka-dev python3 g++ binutils zstd libxml2-utils python3-jsonschema tmux procps

PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -DPROFCONV_VERSION='"$(VERSION)"' -Isrc \
	-isystem /usr/include/libxml2 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers
LIBRARIES := -Wl,--as-needed -ldw -lelf -lxml2 -lzstd -lz -llzma -liberty -lZydis -lncursesw \
	-ltinfo -lyajl -ldeflate -ltraceevent -lmd -lm -pthread

SOURCES := $(sort $(shell find src -name "*.c"))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

# With `deps` among the goals, nothing is compiled until the packages are in.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
INSTALL_PACKAGES := scripts/install-packages

.PHONY: all deps list-libraries check goldens demo clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/profconv

include $(wildcard mk/*.mk)

deps:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(if $(filter check,$(MAKECMDGOALS)),$(TEST_PACKAGES))

list-libraries:
	@echo $(LIBRARY_PACKAGES)

$(BUILD)/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/src/formats/reports/web/assets.o: $(wildcard src/formats/reports/web/page/*)

$(BUILD)/profconv: $(OBJECTS)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/libprofconv.a: $(filter-out %/cli/main.o,$(OBJECTS))
	@$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libprofconv.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -lcmocka -o $@

# `make check ONLY=word` runs the tests whose file or name holds the word.
check: $(BUILD)/profconv $(UNIT_TESTS)
	@python3 tests/run.py --build $(BUILD) --only '$(ONLY)' tests/unit tests/cli

goldens: $(BUILD)/profconv
	@REFRESH_GOLDENS=1 python3 tests/run.py --build $(BUILD) --only golden tests/cli

demo: $(BUILD)/profconv
	@scripts/demo $(BUILD)

clean:
	$(RM) -r $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
