; A pointer that can be traced to its object has a known space. Any other is compared with the bounds of each object.
; RUN: %opt --passes=constants,isolate,grid-constants,fold-space-tests | FileCheck %s --check-prefixes=CHECK,FOLDED
; RUN: %opt --passes=constants,isolate,grid-constants,lower-space-tests | FileCheck %s --check-prefixes=CHECK,LOWERED
; CHECK: store volatile i32 1, ptr %out
; CHECK-NEXT: store volatile i32 1, ptr %out
; CHECK-NEXT: store volatile i32 0, ptr %out
; FOLDED: call i32 @__heddle_is_constant(ptr %unknown)
; LOWERED: call ptr @__heddle_variable(i32 0)
; LOWERED: icmp ult i64 {{.*}}, 16
@table = addrspace(4) externally_initialized global [4 x i32] zeroinitializer, !heddle.constant !{}
declare i32 @__heddle_is_constant(ptr)
declare i32 @__heddle_is_grid_constant(ptr)
declare i32 @__heddle_is_local(ptr)
define void @kernel(ptr %out, ptr byval([8 x i32]) "nvvm.grid_constant" %settings) {
  %constant = call i32 @__heddle_is_constant(ptr addrspacecast (ptr addrspace(4) @table to ptr))
  store volatile i32 %constant, ptr %out
  %grid_constant = call i32 @__heddle_is_grid_constant(ptr %settings)
  store volatile i32 %grid_constant, ptr %out
  %local = call i32 @__heddle_is_local(ptr %out)
  store volatile i32 %local, ptr %out
  %unknown = load ptr, ptr %out
  %maybe = call i32 @__heddle_is_constant(ptr %unknown)
  store volatile i32 %maybe, ptr %out
  ret void
}
