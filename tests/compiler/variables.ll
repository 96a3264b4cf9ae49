; Shared variables lie on cache lines of their own, with dynamic shared memory last. Others come from the launch.
; RUN: %opt --passes=isolate,variables | FileCheck %s
; CHECK: [[SHARED:%.*]] = call ptr @__heddle_shared()
; CHECK-DAG: getelementptr i8, ptr [[SHARED]], i64 64
; CHECK-DAG: getelementptr i8, ptr [[SHARED]], i64 1024
; CHECK-DAG: call ptr @__heddle_variable(i32 0)
@flag = internal addrspace(3) global i8 undef
@tile = internal addrspace(3) global [4 x i32] undef
@dynamic = external addrspace(3) global [0 x i32]
@total = addrspace(1) externally_initialized global i32 0
define void @kernel() {
  store i8 1, ptr addrspacecast (ptr addrspace(3) @flag to ptr)
  store i32 2, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  store i32 3, ptr addrspacecast (ptr addrspace(3) @dynamic to ptr)
  store i32 4, ptr addrspacecast (ptr addrspace(1) @total to ptr)
  ret void
}
