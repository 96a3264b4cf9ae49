# The vendors' SDK trees. Their commands and libraries are links to Heddle's, so each folder below is mostly names.
CUDA := $(HOME_DIR)/cuda
MUSA := $(HOME_DIR)/musa
NEUWARE := $(HOME_DIR)/neuware

include sdk/cccl.mk

# Clang's own CUDA mode includes these inner headers of NVIDIA's, and any that we lack is empty: see heddle/editors.h.
WRAPPED_HEADERS := host_config.h crt/host_runtime.h curand_mtgp32_kernel.h \
    $(addsuffix .hpp,$(addprefix crt/,math_functions device_functions device_double_functions) device_atomic_functions \
        sm_20_atomic_functions sm_20_intrinsics sm_32_atomic_functions sm_60_atomic_functions sm_61_intrinsics)

# Headers. MUSA's are CUDA's renamed, and then those of its own. The prelude is written last: the front end takes its
# time for that of all the headers.
$(HOME_DIR)/prelude.h: sdk/prelude.h sdk/rename.sed $(shell find sdk/include)
	@rm -rf $(CUDA)/include $(MUSA)/include $(NEUWARE)/include
	@mkdir -p $(CUDA)/include $(MUSA)/include $(NEUWARE)/include
	cp -r sdk/include/cuda/* sdk/include/heddle $(CUDA)/include
	mkdir -p $(CUDA)/include/crt && cd $(CUDA)/include && touch $(WRAPPED_HEADERS)
	ln -s ../../cccl $(addprefix ../../cccl/,$(CCCL_PARTS)) $(CUDA)/include
	@cd sdk/include/cuda && find . -type f | while read -r header; do \
	    renamed="$(abspath $(MUSA))"/include/$$(echo "$$header" | sed -E -f ../../rename.sed); \
	    mkdir -p "$${renamed%/*}" && sed -E -f ../../rename.sed "$$header" >"$$renamed" || exit; \
	done
	cp -r sdk/include/musa/* sdk/include/heddle $(MUSA)/include
	cp -r $(wildcard sdk/include/neuware/*) sdk/include/heddle $(NEUWARE)/include
	cp $< $@

FRONTEND_LINKS := $(addprefix $(CUDA)/bin/,nvcc nvlink ptxas heddle-c++) $(HOME_DIR)/heddle-clang++ \
                  $(addprefix $(MUSA)/bin/,mcc clang clang++) \
                  $(addprefix $(NEUWARE)/bin/,cncc cnas)
$(FRONTEND_LINKS): $(HOME_DIR)/heddle-frontend
	@mkdir -p $(@D)
	ln -sfr $< $@

# A program records the name libheddle.so.1, and looks for it in the folder that it was linked from.
RUNTIME_LINKS := $(addprefix $(CUDA)/lib64/,libcudart.so libheddle.so.1) \
                 $(addprefix $(MUSA)/lib/,libmusart.so libheddle.so.1) \
                 $(addprefix $(NEUWARE)/lib64/,libcnrt.so libheddle.so.1)
$(RUNTIME_LINKS):
	@mkdir -p $(@D)
	ln -sfr $(HOME_DIR)/libheddle.so.1 $@

# The driver API and run-time compilation are only archives: a libcuda.so on the library path would hide a real one.
STATIC_RUNTIMES := $(patsubst %,$(CUDA)/lib64/%.a,libcudart_static libcuda stubs/libcuda libnvrtc libnvrtc_static \
                                                  libnvJitLink libnvJitLink_static libnvvm libnvidia-ml stubs/libnvidia-ml) \
                   $(patsubst %,$(MUSA)/lib/%.a,libmusart_static libmusa libmtrtc)
$(CUDA)/lib64/libcudart_static.a: $(STUBS_BUILD)/find_driver.o
$(STATIC_RUNTIMES): $(STATIC_STUB)
	@mkdir -p $(@D)
	$(AR) rcsD $@ $^

# Makefiles link more than their programs call. An empty archive satisfies them, and needs nothing at run time.
EMPTY_LIBRARIES := \
    $(patsubst %,$(CUDA)/lib64/lib%.a,cudadevrt culibos cusolver cusparse) \
    $(patsubst %,$(MUSA)/lib/lib%.a,musolver musparse) \
    $(patsubst %,$(NEUWARE)/lib64/lib%.a,cndrv cndev cnml)
$(EMPTY_LIBRARIES):
	@mkdir -p $(@D)
	@$(AR) rcD $@

# Link lines also name these by their paths, as shared libraries; a linker goes by a file's contents. The two
# that come with NVIDIA's driver are only among the stubs, which are not on the library path.
ARCHIVE_LINKS := $(patsubst %,$(CUDA)/lib64/%.so,libcusolver libcusparse libnvrtc libnvToolsExt stubs/libcuda \
                                                 libnvJitLink stubs/libnvidia-ml) \
                 $(patsubst %,$(MUSA)/lib/lib%.so,musa mtrtc musolver musparse) \
                 $(patsubst %,$(NEUWARE)/lib64/lib%.so,cndrv cndev cnml)
$(ARCHIVE_LINKS): %.so: | %.a
	ln -sf $(*F).a $@

# libNVVM has a tree of its own.
NVVM_LINKS := $(CUDA)/nvvm/include $(CUDA)/nvvm/lib64
$(NVVM_LINKS):
	@mkdir -p $(@D)
	ln -sfn ../$(@F) $@

# Meson looks for the headers and libraries under the name of their target.
CUDA_TARGET := $(CUDA)/targets/$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))-linux
$(CUDA_TARGET):
	mkdir -p $@
	ln -s ../../include $@/include
	ln -s ../../lib64 $@/lib

# Each CMake package serves both as a module and as a configuration.
$(MUSA)/cmake/FindMUSA.cmake: sdk/cmake/HeddleBuild.cmake $(wildcard sdk/cmake/musa/*)
	install -D -m 644 -t $(@D) $^
	ln -sf FindMUSA.cmake $(@D)/MUSAConfig.cmake
	ln -sf FindMUSAToolkit.cmake $(@D)/MUSAToolkitConfig.cmake
	ln -sf MUSAConfigVersion.cmake $(@D)/MUSAToolkitConfigVersion.cmake

$(NEUWARE)/cmake/FindBANG.cmake: sdk/cmake/HeddleBuild.cmake $(wildcard sdk/cmake/neuware/*)
	install -D -m 644 -t $(@D) $^
	ln -sf FindBANG.cmake $(@D)/BANGConfig.cmake

# Build systems read these as text.
$(CUDA)/version.json:
	@mkdir -p $(@D)
	echo '{"cuda": {"name": "Heddle", "version": "13.0.0"}, "cuda_nvcc": {"version": "13.0.0"}}' >$@

$(CUDA)/version.txt:
	@mkdir -p $(@D)
	echo 'CUDA Version 13.0.0' >$@

$(MUSA)/version.json:
	@mkdir -p $(@D)
	echo '{"musa_toolkits": {"version": "5.1.0"}, "mcc": {"version": "5.1.0"}, "musa_runtime": {"version": "5.1.0"}}' >$@

PRODUCTS += $(MUSA)/cmake/FindMUSA.cmake $(NEUWARE)/cmake/FindBANG.cmake $(CUDA)/version.json $(MUSA)/version.json \
            $(HOME_DIR)/prelude.h $(FRONTEND_LINKS) $(RUNTIME_LINKS) $(EMPTY_LIBRARIES) $(STATIC_RUNTIMES) \
            $(ARCHIVE_LINKS) $(CUDA)/version.txt $(CUDA_TARGET) $(NVVM_LINKS)
