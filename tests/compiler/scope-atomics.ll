; What stays in a block needs no lock. Only a float addition to global memory flushes subnormal numbers.
; RUN: %opt --passes=scope-atomics,flush-atomics | FileCheck %s
; CHECK: atomicrmw fadd ptr %shared, float %x syncscope("singlethread")
; CHECK: fence seq_cst
; CHECK: call float @llvm.fabs
; CHECK: cmpxchg ptr %global, i32 {{[^ ]*}}, i32 {{[^ ]*}} monotonic
declare ptr @__heddle_shared()
define void @kernel(ptr %global, float %x) {
  %shared = call ptr @__heddle_shared()
  atomicrmw fadd ptr %shared, float %x syncscope("device") monotonic
  fence syncscope("device") seq_cst
  atomicrmw fadd ptr %global, float %x syncscope("device") monotonic
  ret void
}
