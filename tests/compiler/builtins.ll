; threadIdx, printf and traps become primitives, and a counting barrier becomes plain ones.
; RUN: %opt --passes=builtins | FileCheck %s
; CHECK: call i32 @__heddle_thread_y()
; CHECK: call i32 @__heddle_print(
; CHECK: call void @__heddle_barrier()
; CHECK: atomicrmw add ptr @heddle.barrier_count
; CHECK-NEXT: call void @__heddle_barrier()
; CHECK: call void @__heddle_fault(i32 0)
@threadIdx = external global [3 x i32]
declare i32 @vprintf(ptr, ptr)
declare i32 @__heddle_barrier_count(i32)
define void @kernel(ptr %text) {
  %y = load i32, ptr getelementptr (i32, ptr @threadIdx, i32 1)
  call i32 @vprintf(ptr %text, ptr null)
  call i32 @__heddle_barrier_count(i32 %y)
  call void @llvm.trap()
  ret void
}
