# The device library. It is bitcode for the same target as the kernels, so that they can inline it before they
# are vectorised. Nothing here may be fused, vectorised or turned into a call of the host's C library.
DEVICE_FLAGS := --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx78 --cuda-path=/nonexistent -nogpulib \
                -std=c17 -ffreestanding -nostdlibinc -Isrc -Isdk/include -Wall -Wextra -Werror -O2 \
                -fno-vectorize -fno-slp-vectorize -fno-convergent-functions -ffp-contract=off -fno-math-errno

$(BUILD)/obj/src/device/%.bc: src/device/%.c
	@mkdir -p $(@D)
	$(CLANG) $(DEVICE_FLAGS) -MMD -MP -emit-llvm -c $< -o $@

# The maths functions once more, as flushing.h describes.
$(BUILD)/obj/src/device/%.ftz.bc: src/device/%.c
	@mkdir -p $(@D)
	$(CLANG) $(DEVICE_FLAGS) -DFLUSHES -Xclang -fdenormal-fp-math-f32=preserve-sign -MMD -MP -emit-llvm -c $< -o $@

SIMD_BITCODE := $(patsubst %,$(BUILD)/obj/src/device/simd/tiles.%.bc,4 8 16)
$(SIMD_BITCODE): $(BUILD)/obj/src/device/simd/tiles.%.bc: src/device/simd/tiles.c
	@mkdir -p $(@D)
	$(CLANG) $(DEVICE_FLAGS) -DLANES=$* -MMD -MP -emit-llvm -c $< -o $@

NVIDIA_BITCODE := $(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/nvidia/*.c))
ASSEMBLY_BITCODE := $(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/assembly/*.c))
NVVM_BITCODE := $(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/nvvm/*.c))
COMMON_BITCODE := $(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/*.c src/device/math/*.c))
COMMON_BITCODE += $(patsubst %.c,$(BUILD)/obj/%.ftz.bc,src/device/rounding.c $(wildcard src/device/math/*.c))
NVIDIA_BITCODE += $(patsubst %,$(BUILD)/obj/src/device/nvidia/%.ftz.bc,approximations instructions libclc_fixes)

# With LIBCLC=none, a file whose kernels need it runs only on the CPU.
LIBCLC ?= /usr/lib/clc/nvptx64--.bc
WITHOUT_LIBCLC := $(if $(filter none,$(LIBCLC)),%/libclc.bc)

$(HOME_DIR)/device-cpu.bc: $(COMMON_BITCODE)
$(HOME_DIR)/device-assembly.bc: $(ASSEMBLY_BITCODE)
$(HOME_DIR)/device-nvvm.bc: $(NVVM_BITCODE)
$(HOME_DIR)/device-simd.bc: $(SIMD_BITCODE)
$(patsubst %,$(HOME_DIR)/device-%.bc,cpu assembly nvvm simd):
	@mkdir -p $(@D)
	$(shell $(LLVM_CONFIG) --bindir)/llvm-link $^ -o $@

# The GPU's library is the same, but for what nvidia/ defines anew, and with the part of libclc that this calls.
$(HOME_DIR)/device-nvidia.bc: $(HOME_DIR)/device-cpu.bc $(NVIDIA_BITCODE)
	$(LLVM_BIN)/llvm-link $< $(addprefix --override=,$(filter-out $(WITHOUT_LIBCLC),$(NVIDIA_BITCODE))) | \
	    $(LLVM_BIN)/llvm-link --suppress-warnings - --only-needed --internalize $(filter-out none,$(LIBCLC)) -o $@

# For compilers that link libdevice themselves, and make PTX. It needs nothing else.
LIBDEVICE := $(HOME_DIR)/cuda/nvvm/libdevice/libdevice.10.bc
$(LIBDEVICE): $(BUILD)/obj/src/device/nvvm/libdevice.bc $(HOME_DIR)/device-nvidia.bc
	@mkdir -p $(@D)
	$(LLVM_BIN)/llvm-link $< --only-needed --internalize $(HOME_DIR)/device-nvidia.bc -o $@

PRODUCTS += $(patsubst %,$(HOME_DIR)/device-%.bc,cpu assembly nvvm simd nvidia) $(LIBDEVICE)

$(BUILD)/lint/src/device/%: TIDY_FLAGS = $(DEVICE_FLAGS) -DLANES=8
