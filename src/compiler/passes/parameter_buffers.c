/* The pass "parameter-buffers" prepares a kernel that launches others. Clang lays out a child's arguments in
 * a buffer that it asks the runtime for. They are copied at the launch, so the buffer is just a local array.
 * The word before it holds its size.
 *
 *     buffer = parameter_buffer(8, 24);     =>     alignas(64) char parameters[64 + 24];
 *                                                  buffer = parameters + 64;
 *                                                  ((uint64_t *)buffer)[-1] = 24;
 *
 * A buffer whose size is not a constant has room for 4096 bytes. */
#include "compiler/passes/passes.h"

enum { MAX_PARAMETER_BYTES = 4096, BUFFER_ALIGNMENT = 64 };

static void make_local(LLVMValueRef function, LLVMValueRef call)
{
    LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 1));
    uint64_t bytes = size ? LLVMConstIntGetZExtValue(size) : MAX_PARAMETER_BYTES;
    LLVMValueRef buffer =
        ir_local(function, LLVMArrayType2(ir_int(8), BUFFER_ALIGNMENT + bytes), "parameters");
    LLVMSetAlignment(buffer, BUFFER_ALIGNMENT);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, call);
    ir_store(builder, LLVMGetOperand(call, 1),
             ir_offset(builder, buffer, ir_int64(BUFFER_ALIGNMENT - sizeof bytes)), sizeof bytes);
    ir_replace(call, ir_offset(builder, buffer, ir_int64(BUFFER_ALIGNMENT)));
}

bool place_parameter_buffers(struct unit *unit)
{
    bool launches = false;
    EACH_FUNCTION (function, unit->module)
        EACH_INSTRUCTION_OF (call, function) {
            enum primitive primitive = primitive_of(call);
            if (primitive == PRIMITIVE_parameter_buffer)
                make_local(function, call);
            else if (primitive >= PRIMITIVE_launch && primitive <= PRIMITIVE_await_children)
                launches = true;
        }
    return launches;
}
