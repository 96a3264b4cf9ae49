; An atomic addition of floats flushes on global memory and not on shared, so a pointer that could be either is tested.
; RUN: %opt --passes=constants,shared-atomics | FileCheck %s
; CHECK: atomicrmw fadd ptr %global
; CHECK-NEXT: call i32 @__heddle_is_shared(ptr %either)
; CHECK: %old = atomicrmw fadd ptr %either
; CHECK: shared:
; CHECK: [[ADDRESS:%.*]] = call ptr @__heddle_shared_address(
; CHECK-NEXT: [[OLD:%.*]] = atomicrmw fadd ptr [[ADDRESS]]
; CHECK: phi float [ %old, %{{.*}} ], [ [[OLD]], %shared ]
@tile = external global float, section "heddle.shared"
define void @kernel(ptr %global, i1 %which) {
  %either = select i1 %which, ptr %global, ptr @tile
  atomicrmw fadd ptr %global, float 1.0 monotonic
  %old = atomicrmw fadd ptr %either, float 1.0 monotonic
  store float %old, ptr %global
  ret void
}
