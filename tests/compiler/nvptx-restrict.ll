; In a kernel that synchronises, restrict stays only on what it never writes.
; RUN: %nvptx=optimise | FileCheck %s
; CHECK: @kernel(ptr noalias {{[^,]*}}%in, ptr
; CHECK-NOT: noalias
; CHECK-SAME: %out)
; CHECK: call void @llvm.nvvm.barrier
; CHECK-NEXT: load i32, ptr %out
define ptx_kernel void @kernel(ptr noalias %in, ptr noalias %out) convergent {
  %x = load i32, ptr %in
  store i32 %x, ptr %out
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %y = load i32, ptr %out
  %next = getelementptr i32, ptr %out, i64 1
  store i32 %y, ptr %next
  ret void
}
