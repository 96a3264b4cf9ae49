/* The pass "divisions" gives the division of floats the range that it has on a GPU under --use_fast_math. The
 * quotient stays exact, but has the range of __fdividef.
 *
 *     fdiv float %a, %b     =>     call float @__heddle_fast_dividef(float %a, float %b)
 *
 * A reciprocal is an instruction of its own on a GPU, with the full range, and is left alone.
 *
 * Needs: nothing inlined yet, as the flag is an attribute of each function; the device library not yet
 * linked. */
#include "compiler/core/floats.h"
#include "compiler/passes/passes.h"

void approximate_divisions(struct unit *unit)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMTypeRef type = LLVMFloatTypeInContext(ir_context());
    EACH_FUNCTION (function, unit->module) {
        if (!function_has_float_flag(function, APPROXIMATE_DIVISION))
            continue;
        EACH_INSTRUCTION_OF (division, function) {
            if (ir_opcode(division) != LLVMFDiv || LLVMTypeOf(division) != type ||
                LLVMGetOperand(division, 0) == ir_real(type, 1))
                continue;
            ir_before(builder, division);
            ir_replace(division,
                       ir_call(builder,
                               ir_declare(unit->module, "__heddle_fast_dividef", type, TYPES(type, type)),
                               VALUES(LLVMGetOperand(division, 0), LLVMGetOperand(division, 1))));
        }
    }
}
