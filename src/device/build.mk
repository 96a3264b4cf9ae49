# The CPU's device library. It is bitcode for the same target as the kernels, so that they can inline it before they
# are vectorised. Nothing here may be fused, vectorised or turned into a call of the host's C library.
DEVICE_FLAGS := --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx78 --cuda-path=/nonexistent -nogpulib \
                -std=c17 -ffreestanding -nostdlibinc -Isrc -Isdk/include -Wall -Wextra -Werror -O2 \
                -fno-vectorize -fno-slp-vectorize -fno-convergent-functions -ffp-contract=off -fno-math-errno

$(BUILD)/obj/src/device/%.bc: src/device/%.c
	@mkdir -p $(@D)
	$(CLANG) $(DEVICE_FLAGS) -MMD -MP -emit-llvm -c $< -o $@

$(HOME_DIR)/device-cpu.bc: $(patsubst %.c,$(BUILD)/obj/%.bc,$(wildcard src/device/*.c src/device/*/*.c))
	@mkdir -p $(@D)
	$(shell $(LLVM_CONFIG) --bindir)/llvm-link $^ -o $@

PRODUCTS += $(HOME_DIR)/device-cpu.bc

$(BUILD)/lint/src/device/%: TIDY_FLAGS = $(DEVICE_FLAGS)
