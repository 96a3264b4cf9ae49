; The table of variables takes read-only data only if a variable points to it, and limits __constant__ memory.
; RUN: sed 's/BYTES/65536/' %s > %t.ll && %compile pack %t.ll --nvptx-passes=scopes | FileCheck %s
; RUN: sed 's/BYTES/65537/' %s > %t.ll && not %compile pack %t.ll -o %t.image 2>&1 | FileCheck %s --check-prefix=LARGE
; CHECK: @pointed_to = dso_local constant
; CHECK: @only_read = private constant
; LARGE: error: the __constant__ variables take 65537 bytes, and the limit is 65536
; Covers: variable-table
@pointed_to = private constant i32 1
@only_read = private constant i32 2
@pointer = addrspace(1) externally_initialized global ptr @pointed_to
@bank = addrspace(4) externally_initialized global [BYTES x i8] zeroinitializer, !heddle.constant !{}
define ptx_kernel void @kernel() {
  load i32, ptr @only_read
  ret void
}
