; The GPU's device library defines the primitives that are left, and a function's address is a number there too.
; RUN: %nvptx=indirect-calls,builtins,library | FileCheck %s
; CHECK: call i32 @__heddle_thread_x()
; CHECK: store ptr inttoptr (i64 {{-?[0-9]+}} to ptr), ptr %out
; CHECK: define internal {{.*}}i32 @__heddle_thread_x()
; CHECK: @llvm.nvvm.read.ptx.sreg.tid.x()
@threadIdx = external global [3 x i32]
define void @function() {
  ret void
}
define ptx_kernel void @kernel(ptr %out) {
  %x = load i32, ptr @threadIdx
  store ptr @function, ptr %out
  ret void
}
