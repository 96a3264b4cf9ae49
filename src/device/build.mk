# The device library. It is bitcode for the same target as the kernels, so that they can inline it before they
# are vectorised. Nothing here may be fused, vectorised or turned into a call of the host's C library.
DEVICE_FLAGS := --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx78 --cuda-path=/nonexistent -nogpulib \
                -std=c17 -ffreestanding -nostdlibinc -Isrc -Isdk/include -Wall -Wextra -Werror -O2 \
                -fno-vectorize -fno-slp-vectorize -fno-convergent-functions -ffp-contract=off -fno-math-errno

$(BUILD)/obj/src/device/%.bc: src/device/%.c
	@mkdir -p $(@D)
	$(CLANG) $(DEVICE_FLAGS) -MMD -MP -emit-llvm -c $< -o $@

NVIDIA_BITCODE := $(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/nvidia/*.c))
COMMON_BITCODE := $(filter-out $(NVIDIA_BITCODE),$(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/*.c src/device/*/*.c)))
LIBCLC ?= /usr/lib/clc/nvptx64--.bc

$(HOME_DIR)/device-cpu.bc: $(COMMON_BITCODE)
	@mkdir -p $(@D)
	$(shell $(LLVM_CONFIG) --bindir)/llvm-link $^ -o $@

# The GPU's library is the same, but for what nvidia/ defines anew, and with the part of libclc that this calls.
$(HOME_DIR)/device-nvidia.bc: $(HOME_DIR)/device-cpu.bc $(NVIDIA_BITCODE)
	$(LLVM_BIN)/llvm-link $< $(addprefix --override=,$(NVIDIA_BITCODE)) | \
	    $(LLVM_BIN)/llvm-link --suppress-warnings - --only-needed --internalize $(LIBCLC) -o $@

PRODUCTS += $(HOME_DIR)/device-cpu.bc $(HOME_DIR)/device-nvidia.bc

$(BUILD)/lint/src/device/%: TIDY_FLAGS = $(DEVICE_FLAGS)
