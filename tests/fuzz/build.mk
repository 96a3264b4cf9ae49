# make fuzz runs each of libFuzzer's targets for FUZZ_SECONDS, and make fuzz-assembly one of them. What they learn is
# kept in build/fuzz, and an input that fails is left among the seeds, which make test replays.
FUZZ_SECONDS := 40
FUZZ := $(BUILD)/fuzz
FUZZ_TARGETS := flags rewriting assembly image
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZERS := $(FUZZ_TARGETS:%=$(FUZZ)/%)

fuzzed = $(patsubst %.c,$(FUZZ)/obj/%.o,$(wildcard $1))
FUZZED_FRONTEND := $(call fuzzed,$(patsubst %,src/frontend/%.c,job process base/*) \
                                 $(patsubst %,src/common/%.c,home log image*))
$(FUZZ)/flags: $(FUZZED_FRONTEND) $(call fuzzed,src/frontend/options.c)
$(FUZZ)/flags: FUZZ_LIBS = -Wl,--wrap=fail,--wrap=g_file_get_contents
$(FUZZ)/rewriting: $(FUZZED_FRONTEND) $(call fuzzed,src/frontend/rewrite/*.c)
$(FUZZ)/rewriting: FUZZ_LIBS = -Wl,--wrap=scratch_write,--wrap=g_regex_new,--wrap=g_file_get_contents
$(FUZZ)/assembly: $(call fuzzed,src/compiler/ptx_reader/*.c $(patsubst %,src/compiler/core/%.c,floats ir nvvm primitive) src/common/home.c) \
                  $(call fuzzed,src/compiler/core/instcombine.c src/compiler/core/unit.c src/common/log.c) \
                  | $(FUZZ)/device-assembly.bc $(FUZZ)/device-cpu.bc
$(FUZZ)/assembly: FUZZ_LIBS = $(LLVM_LIBS)
$(FUZZ)/image: $(call fuzzed,src/common/image*.c)

$(FUZZERS): $(FUZZ)/%: $(FUZZ)/obj/tests/fuzz/Inputs/%.o
	$(CLANG) $(FUZZ_FLAGS) $^ $(FUZZ_LIBS) $(GLIB_LIBS) -o $@

$(FUZZ)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(BASE_FLAGS) $(GLIB_FLAGS) $(LLVM_FLAGS) -DHEDDLE_CLANG='"$(CLANG)"' $(FUZZ_FLAGS) -MMD -MP -c $< -o $@

$(FUZZ)/%.bc: $(HOME_DIR)/%.bc
	@mkdir -p $(@D)
	ln -sfr $< $@

# A dictionary is the words of the code under test.
$(FUZZ)/flags.words: src/frontend/options.def src/frontend/options.c
$(FUZZ)/rewriting.words: $(wildcard src/frontend/rewrite/*.c)
$(FUZZ)/assembly.words: $(wildcard src/compiler/ptx_reader/*.c src/compiler/ptx_reader/*.def src/device/assembly/*.c)
$(FUZZ)/image.words: src/common/image.h
$(FUZZ)/%.words:
	@mkdir -p $(@D)
	grep -ohE '"[^"]*"|^[A-Z_]+\(\w+' $^ | grep -oE '[-%.]*\w[-[:alnum:]_:]{,40}' | sort -u | sed 's/.*/"&"/' >$@

.PHONY: fuzz
.PRECIOUS: $(FUZZ)/%.words
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# The front end and the compiler are short-lived, and free little: -fork gives them a new process now and then.
fuzz-%: $(FUZZ)/% $(FUZZ)/%.words
	@mkdir -p $<.corpus
	G_SLICE=always-malloc ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0:quarantine_size_mb=8 \
	    $< -fork=1 -max_total_time=$(FUZZ_SECONDS) -timeout=10 -detect_leaks=0 \
	    -ignore_timeouts=0 -ignore_ooms=0 -max_len=4096 -dict=$<.words -artifact_prefix=tests/fuzz/Inputs/$*/ \
	    $<.corpus tests/fuzz/Inputs/$*

-include $(shell find $(FUZZ)/obj -name '*.d' 2>/dev/null)
