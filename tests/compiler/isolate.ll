; Only the kernel stays. Shared memory becomes a declaration, restrict is forgotten, and a struct argument is copied.
; RUN: %opt --passes=isolate | FileCheck %s --implicit-check-not=unused --implicit-check-not=addrspace
; CHECK: @tile = external global [4 x i32], section "heddle.shared"
; CHECK: define void @kernel(ptr %out, ptr noalias readonly dereferenceable(8) "heddle-struct" %pair)
; CHECK: alloca { i32, i32 }
; CHECK-NEXT: call void @llvm.memcpy
@tile = internal addrspace(3) global [4 x i32] undef
define void @unused() {
  ret void
}
define void @kernel(ptr noalias %out, ptr byval({i32, i32}) %pair) {
  %x = load i32, ptr %pair
  store i32 %x, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  ret void
}
