# Each part describes itself in a build.mk. build/root is laid out exactly as an installation is.
VERSION := 0.1.0
LLVM_VERSION := 22

# Where apt has no LLVM 22, scripts/install-packages puts conda-forge's here. Installations go on using it.
export CONDA_LLVM ?= $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/heddle/llvm-$(LLVM_VERSION)
ifneq ($(wildcard $(CONDA_LLVM)/bin/llvm-config),)
LLVM_CONFIG ?= $(CONDA_LLVM)/bin/llvm-config
CLANG ?= $(CONDA_LLVM)/bin/clang-$(LLVM_VERSION)
LIBCLC ?= none
endif
LLVM_CONFIG ?= llvm-config-$(LLVM_VERSION)
CLANG ?= clang-$(LLVM_VERSION)
INSTALLED_CLANG ?= $(CLANG)

BUILD := build
ROOT := $(BUILD)/root
HOME_DIR := $(ROOT)/lib/heddle

CFLAGS ?= -O2 -g
BASE_FLAGS := -std=c17 -D_GNU_SOURCE -DHEDDLE_VERSION='"$(VERSION)"' -Isrc -Isdk/include -Wall -Wextra -Werror \
              -fPIC -fvisibility=hidden -fsigned-char $(CPPFLAGS)
# GLib's API is held at Ubuntu 22.04's: nothing newer compiles, and nothing deprecated since then warns.
GLIB_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0)) \
             -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72
GLIB_LIBS = $(shell pkg-config --libs glib-2.0)

# $(call objects,FOLDERS): the objects of every C file in those folders.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$1)))
COMMON := $(call objects,src/common)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
PRODUCTS :=
include scripts/packages.mk
include $(wildcard src/*/build.mk sdk/build.mk)
include bench/build.mk examples/build.mk tests/build.mk tests/processors.mk packaging/build.mk scripts/lint.mk

# Options for a make within a recipe: it uses every core, unless the user chose a number.
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# $(call require_paths,VARIABLE): stops if the user set it to a path that is not there, which would check nothing.
require_paths = $(if $(filter command line,$(origin $1)), \
                  $(foreach path,$($1),$(if $(wildcard $(path)),,$(error $1 names $(path), which does not exist))))

.PHONY: all clean
all: $(PRODUCTS)

# A part adds flags to its own objects through PART_FLAGS.
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(PART_FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
