# The libraries with NVIDIA's file names and symbols, for whatever loads them by name. Their folder is on no search path
# unless the user asks, so they hide nothing.
STAND_INS := $(HOME_DIR)/stand-ins
STAND_INS_BUILD := $(BUILD)/obj/src/stand_ins

# $(call stand_in,SONAME,LIBRARY,OWN,THEIRS): LIBRARY's functions whose names match the regular expression OWN, with
# THEIRS in place of the match.
define stand_in
$(STAND_INS)/$1 $(STAND_INS_BUILD)/$1.def: $(HOME_DIR)/$2
$(STAND_INS_BUILD)/$1.def: private RENAME := sub(/$3/, "$4", name)
PRODUCTS += $(STAND_INS)/$1
endef

$(eval $(call stand_in,libcuda.so.1,libheddle.so.1))
$(eval $(call stand_in,libcudart.so.13,libheddle.so.1,^_*cuda[A-Za-z0-9]*(_v2)?(_pt..)?$$$$,&))
$(eval $(call stand_in,libnvrtc.so.13,libheddle.so.1,^cudaCompiler_,nvrtc))
$(eval $(call stand_in,libnvvm.so.4,libheddle.so.1,^cudaNvvm_,nvvm))
$(eval $(call stand_in,libnvJitLink.so.13,libheddle.so.1,^cudaLinker_,nvJitLink))
$(eval $(call stand_in,libnvidia-ml.so.1,libheddle.so.1,^cudaManagement_,nvml))
$(eval $(call stand_in,libcublas.so.13,libheddle-libraries.so.1,^cublas([^L]|L[^t]),&))
$(eval $(call stand_in,libcublasLt.so.13,libheddle-libraries.so.1,^cublasLt,&))
$(eval $(call stand_in,libcufft.so.12,libheddle-libraries.so.1,^cufft,&))
$(eval $(call stand_in,libcurand.so.10,libheddle-libraries.so.1,^curand,&))

# src/stand_ins/SONAME.def, if there is one, adds the jumps whose names follow no rule.
$(STAND_INS_BUILD)/%.def: src/stand_ins/build.mk $(wildcard src/stand_ins/*.def)
	@mkdir -p $(@D)
	nm -D --defined-only --with-symbol-versions $(filter $(HOME_DIR)/%,$^) | \
	    awk '$$2 ~ /^[TW]$$/ && $$3 !~ /@heddle_1/ { sub(/@.*/, "", $$3); name = $$3; \
	         if ($(RENAME)) print "JUMP(" name ", " $$3 ")" }' | cat - $(wildcard src/stand_ins/$(@F)) >$@

$(STAND_INS_BUILD)/libcuda.so.1.def: src/stand_ins/driver.def
	@mkdir -p $(@D)
	$(CC) -E -P -Isdk/include -x c $< -o $@

# The toolkit's libraries give their symbols their soname as a version. The driver's have none.
$(STAND_INS)/lib%: private SYMBOL_VERSION = $(if $(filter %.so.1,$@),,-Xlinker --default-symver)
$(STAND_INS)/lib%: private TARGETS = $(filter $(HOME_DIR)/%,$^)
$(STAND_INS)/lib%: src/stand_ins/jumps.c $(STAND_INS_BUILD)/lib%.def
	@mkdir -p $(@D) && rm -f $@
	$(CC) $(BASE_FLAGS) -O1 -I. -DJUMPS='"$(STAND_INS_BUILD)/$(@F).def"' -DLIBRARY='"$(notdir $(TARGETS))"' $< \
	    $(LDFLAGS) -shared $(SYMBOL_VERSION) -Wl,--no-as-needed $(TARGETS) -o $@ \
	    -Wl,-soname,$(@F),-z,defs,-z,nodelete,-z,noexecstack,-rpath,'$$ORIGIN:$$ORIGIN/..'
	$(RENAME_FILE)

# PyTorch loads NVIDIA's libraries by their paths if a mapped file has this one's name.
$(STAND_INS)/libcudart.so.13: private RENAME_FILE = mv $@ $(@D)/runtime && ln -s runtime $@

# For those who link with -lcuda, and for stubs/find_driver.c.
DRIVER_LINKS := $(STAND_INS)/libcuda.so $(HOME_DIR)/cuda/lib64/libheddle-driver.so.1
$(DRIVER_LINKS): | $(STAND_INS)/libcuda.so.1
	@mkdir -p $(@D)
	ln -sfr $| $@
PRODUCTS += $(DRIVER_LINKS)

$(BUILD)/lint/src/stand_ins/jumps.c.ok: $(STAND_INS_BUILD)/libcuda.so.1.def
$(BUILD)/lint/src/stand_ins/%: TIDY_EXTRA = -isystem $(STAND_INS_BUILD) -DJUMPS='"libcuda.so.1.def"' -DLIBRARY='""'
