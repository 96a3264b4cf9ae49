# The conformance corpus, on other processors than this one. CORPUS=tests/conformance/math_float.out runs one program.
CORPUS := tests/conformance
.PHONY: check-x86 check-aarch64

# $(call level_with,FLAG,LEVEL): the level, if this processor has the flag.
level_with = $(if $(shell grep -m1 -ow $1 /proc/cpuinfo),$2)
X86_LEVELS = x86-64 $(call level_with,avx2,x86-64-v3) $(call level_with,avx512bw,x86-64-v4)

check-x86: all
	@echo "Running the corpus on $(strip $(X86_LEVELS))"
	@$(LIT) -Dconform='--cpu $(X86_LEVELS)' $(CORPUS)

# This installation is a hybrid. The runtime, the libraries, the programs and their kernels are AArch64's, and run under
# qemu. The front end and the kernel compiler are this machine's: qemu starts such programs as they are.
ARM := $(BUILD)/aarch64
ARM_TRIPLE := aarch64-linux-gnu
ARM_HOME := $(ARM)/root/lib/heddle
ARM_LIBRARIES := $(ARM)/debian/usr/lib/$(ARM_TRIPLE)
ARM_RUNTIME := $(addprefix $(ARM_HOME)/,libheddle.so.1 libheddle-libraries.so.1 cuda/lib64/libcudart_static.a)
ARM_PACKAGES := libsleef3 libboost-context1.81-dev libopenblas0-serial libgfortran5
ARM_TOOLS := CC='$(ARM_TRIPLE)-gcc -idirafter /usr/include' \
             AR=$(ARM_TRIPLE)-ar LD=$(ARM_TRIPLE)-ld OBJCOPY=$(ARM_TRIPLE)-objcopy LDFLAGS=-L$(ARM_LIBRARIES)
# Lit makes %root an absolute path, and quotes it.
QEMU_LIBRARIES := %root/../debian/usr/lib/$(ARM_TRIPLE)
QEMU := qemu-aarch64 -L /usr/$(ARM_TRIPLE) -E LD_LIBRARY_PATH=$(QEMU_LIBRARIES):$(QEMU_LIBRARIES)/openblas-serial

# Debian's arm64 packages are only unpacked here, with lists of their own, so the system stays as it is.
ARM_APT = apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$$(id -un)" \
          -o Dir::State::Lists="$$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$$PWD"
$(ARM)/debian/unpacked: tests/processors.mk
	@mkdir -p $(@D)/lists/partial
	cd $(@D) && { $(ARM_APT) update; $(ARM_APT) download $(ARM_PACKAGES); }
	cd $(@D) && for package in *.deb; do dpkg-deb --extract "$$package" . || exit; done
	@touch $@

check-aarch64: all $(ARM)/debian/unpacked
	@$(MAKE) $(IN_PARALLEL) -s PACKAGES=manual BUILD=$(ARM) $(ARM_TOOLS) $(ARM_RUNTIME)
	@tar -C $(BUILD) -c --anchored --exclude=$(HOME_DIR:$(BUILD)/%=%)/cccl $(ARM_RUNTIME:$(ARM)/%=--exclude=%) root | \
	    tar -C $(ARM) -x
	@mkdir -p $(ARM_HOME)/tools
	@ln -sfr /usr/$(ARM_TRIPLE)/bin/ld $(ARM_LIBRARIES)/libsleef.so.3 $(ARM_HOME)/tools
	@$(LIT) -Dbuild=$(ARM) -Dconform='--cpu armv8-a --ccbin $(ARM_TRIPLE)-g++ --emulator "$(QEMU)"' $(CORPUS)
