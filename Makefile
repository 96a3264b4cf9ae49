# Each part describes itself in a build.mk. build/root is laid out exactly as an installation is.
VERSION := 0.1.0
LLVM_VERSION := 22
LLVM_CONFIG ?= llvm-config-$(LLVM_VERSION)
CLANG ?= clang-$(LLVM_VERSION)

BUILD := build
ROOT := $(BUILD)/root
HOME_DIR := $(ROOT)/lib/heddle

CFLAGS ?= -O2 -g
BASE_FLAGS := -std=c17 -D_GNU_SOURCE -DHEDDLE_VERSION='"$(VERSION)"' -Isrc -Isdk/include -Wall -Wextra -Werror \
              -fPIC -fvisibility=hidden
GLIB_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))
GLIB_LIBS = $(shell pkg-config --libs glib-2.0)

# $(call objects,FOLDERS): the objects of every C file in those folders.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$1)))
COMMON := $(call objects,src/common)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
PRODUCTS :=
include scripts/packages.mk
include $(wildcard src/*/build.mk sdk/build.mk)
include bench/build.mk examples/build.mk tests/build.mk scripts/lint.mk

# Options for a make within a recipe: it uses every core, unless the user chose a number.
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all install clean
all: $(PRODUCTS)

# The shell reads the destination from its environment, so it may hold any character.
PREFIX ?= /usr/local
install: export DESTINATION = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install:
	@$(MAKE) $(IN_PARALLEL) -s all
	@mkdir -p "$$DESTINATION/bin" "$$DESTINATION/lib"
	@rm -rf "$$DESTINATION/lib/heddle"
	@umask 022 && cp -RP $(HOME_DIR) "$$DESTINATION/lib/"
	@install $(ROOT)/bin/heddle "$$DESTINATION/bin/"
	@echo "Installed. To use it: eval \"\$$('$$DESTINATION/bin/heddle' env)\""

# A part adds flags to its own objects through PART_FLAGS.
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(PART_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
