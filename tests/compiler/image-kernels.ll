; A kernel's shared memory includes its callees', and each parameter lies at its own alignment.
; RUN: not %compile pack %s -o %t.image 2>&1 | FileCheck %s
; CHECK: error: kernel 'kernel' uses 50000 bytes of static shared memory, and the limit is 49152
; CHECK: error: kernel 'kernel' has 32768 bytes of parameters, and the limit is 32764
; Covers: kernel-table
@own = internal addrspace(3) global [30000 x i8] undef
@callees = internal addrspace(3) global [20000 x i8] undef
define void @callee() {
  store i8 0, ptr addrspace(3) @callees
  ret void
}
define ptx_kernel void @kernel(i8 %flag, ptr byval([32752 x i8]) align 16 %large) {
  store i8 0, ptr addrspace(3) @own
  call void @callee()
  ret void
}
