# cuBLAS, cuBLASLt, cuFFT and cuRAND are one library under many names. It is linked into one object first, in which only
# the vendors' names stay global; the shared library and the archives are both made of that.
OBJCOPY ?= objcopy
LIBRARIES := libheddle-libraries.so.1
LIBRARIES_BUILD := $(BUILD)/obj/src/libraries
LIBRARIES_OBJECTS := $(call objects,src/libraries src/libraries/*) $(BUILD)/obj/src/common/log.o

LIBRARIES_FLAGS := -Isdk/include/cuda -ftree-vectorize -fvect-cost-model=dynamic -fno-math-errno -fno-trapping-math \
                   -fcx-limited-range -I$(LIBRARIES_BUILD)
$(LIBRARIES_BUILD)/%.o: PART_FLAGS = $(LIBRARIES_FLAGS)

# The preprocessor finds Boost's header, wherever it is installed.
$(LIBRARIES_BUILD)/rand/directions.o: $(LIBRARIES_BUILD)/joe_kuo.inc
$(LIBRARIES_BUILD)/joe_kuo.inc: src/libraries/rand/joe_kuo.sed
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -E -P -x c++ -include boost/random/detail/sobol_table.hpp /dev/null -o $@.boost
	sed -En -f $< $@.boost >$@

# A linker script that gives each function its MUSA name too, unless MUSA has a function of its own.
$(LIBRARIES_BUILD)/musa.ld: $(LIBRARIES_OBJECTS) sdk/rename.sed
	nm -g --defined-only $(LIBRARIES_OBJECTS) | awk '$$2 == "T" && $$3 ~ /^[cm]u(blas|fft|rand)/ { print $$3 }' >$@.names
	sed -E -f sdk/rename.sed $@.names | paste - $@.names | \
	    awk 'NR == FNR { own[$$1]; next } !($$1 in own) { print $$1 " = " $$2 ";" }' $@.names - >$@

$(LIBRARIES_BUILD)/whole.o: $(LIBRARIES_OBJECTS) $(LIBRARIES_BUILD)/musa.ld
	$(LD) -r $^ -o $@
	$(OBJCOPY) --wildcard --keep-global-symbol='[cm]ublas*' --keep-global-symbol='[cm]ufft*' \
	    --keep-global-symbol='[cm]urand*' $@

$(HOME_DIR)/$(LIBRARIES): $(LIBRARIES_BUILD)/whole.o $(HOME_DIR)/libheddle.so.1
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),-Bsymbolic,-z,defs,-z,nodelete,-z,noexecstack,-rpath,'$$ORIGIN' $^ -lm -o $@

# With no lines of its own in a program, the checker's reports point to the caller.
$(HOME_DIR)/libheddle-libraries.a: $(LIBRARIES_BUILD)/whole.o
	$(AR) rcsD $@ $<
	strip -D --strip-debug $@

# $(call in_both_sdks,SUFFIX): each library's file in CUDA's folder and in MUSA's.
in_both_sdks = $(foreach name,blas blasLt fft rand,$(HOME_DIR)/cuda/lib64/libcu$(name)$1 $(HOME_DIR)/musa/lib/libmu$(name)$1)
SHARED_LIBRARIES := $(call in_both_sdks,.so) $(HOME_DIR)/cuda/lib64/$(LIBRARIES) $(HOME_DIR)/musa/lib/$(LIBRARIES)
STATIC_LIBRARIES := $(call in_both_sdks,_static.a) $(HOME_DIR)/cuda/lib64/libcufft_static_nocallback.a
$(SHARED_LIBRARIES): | $(HOME_DIR)/$(LIBRARIES)
$(STATIC_LIBRARIES): | $(HOME_DIR)/libheddle-libraries.a
$(SHARED_LIBRARIES) $(STATIC_LIBRARIES):
	@mkdir -p $(@D)
	ln -sfr $| $@

PRODUCTS += $(SHARED_LIBRARIES) $(STATIC_LIBRARIES)

$(BUILD)/lint/src/libraries/%: TIDY_EXTRA = -isystem $(LIBRARIES_BUILD)
$(BUILD)/lint/src/libraries/rand/directions.c.ok: $(LIBRARIES_BUILD)/joe_kuo.inc
