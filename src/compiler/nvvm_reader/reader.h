/* Reads NVVM IR, the dialect of LLVM 7 that libNVVM takes, into the IR that clang would give with Heddle's
 * headers. LLVM's own parser brings the syntax up to date. What is left is to link the modules, to put
 * Heddle's libdevice in the place of any other, to turn the options into attributes, and to lower NVVM's
 * intrinsics. */
#ifndef HEDDLE_COMPILER_NVVM_READER_H
#define HEDDLE_COMPILER_NVVM_READER_H

#include "common/bundle.h"
#include "compiler/core/unit.h"

/* libdevice's functions, and those that a card's driver supplies. */
#define NVVM_LIBRARY "device-nvvm.bc"

/* Those of nvvmCompileProgram. */
struct nvvm_options {
    int architecture, is_specific, max_registers;
    int optimises, flushes, divides_exactly, roots_exactly, fuses;
};

/* Leaves the module in the unit, or else an error. */
void nvvm_read(struct unit *unit, struct bundle modules, const struct nvvm_options *options);

/* Defines what the module still needs of NVVM_LIBRARY. */
void nvvm_link_library(struct unit *unit);

/* The reader's passes; each has the file of its name. */
void nvvm_link_modules(struct unit *unit, struct bundle modules);
void nvvm_lower_intrinsics(struct unit *unit);

#endif
