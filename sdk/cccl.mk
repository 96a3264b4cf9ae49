# Thrust, CUB and libcu++ are NVIDIA's CCCL, unmodified, in the version that goes with the CUDA that Heddle presents. It
# comes from PyPI, unless CCCL names a folder that holds thrust/, cub/, cuda/ and nv/, or is "none". Heddle works without.
CCCL_PACKAGE := nvidia-cuda-cccl==13.0.85
CCCL_DOWNLOAD := $(BUILD)/cccl
CCCL ?= $(CCCL_DOWNLOAD)/nvidia/cu13/include/cccl
CCCL_PARTS := thrust cub cuda nv

$(CCCL_DOWNLOAD)/nvidia/cu13/include/cccl:
	@echo "Installing $(CCCL_PACKAGE) from PyPI into $(CCCL_DOWNLOAD)"
	@python3 -m pip install --quiet --no-deps --only-binary=:all: --retries=1 --disable-pip-version-check \
	    --root-user-action=ignore --upgrade --target $(CCCL_DOWNLOAD) $(CCCL_PACKAGE) || \
	    echo "Going on without Thrust, CUB and libcu++. To stop trying, run make with CCCL=none." >&2

$(HOME_DIR)/cccl/thrust: | $(CCCL)
	@if [ -d "$(CCCL)/thrust" ]; then mkdir -p $(@D) && cp -rL $(addprefix "$(CCCL)"/,$(CCCL_PARTS)) $(@D); fi

ifneq ($(CCCL),none)
PRODUCTS += $(HOME_DIR)/cccl/thrust
endif
