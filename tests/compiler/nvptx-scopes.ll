; A function's section gives its atomics and fences their scope.
; RUN: %nvptx=scopes | FileCheck %s
; CHECK: fence syncscope("block") seq_cst
; CHECK: asm sideeffect "atom.sys.add.u32 $0, [$1], $2;"
define void @block_fence() section "heddle.scope.block" {
  fence seq_cst
  ret void
}
define void @system_add(ptr %p) section "heddle.scope.system" {
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}
define ptx_kernel void @kernel(ptr %p) {
  call void @block_fence()
  call void @system_add(ptr %p)
  ret void
}
