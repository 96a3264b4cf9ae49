; A short kernel gets a version for four blocks at once, with all loads before the first store. One that polls does not.
; RUN: sed 's/LOAD/load/' %s > %t.ll && %compile pack %t.ll --nvptx-passes=coarsen-blocks | FileCheck %s
; RUN: sed 's/LOAD/load volatile/' %s > %t.ll && %compile pack %t.ll --nvptx-passes=coarsen-blocks | FileCheck %s --check-prefix=NONE
; CHECK: define ptx_kernel void @"kernel{{.+}}"(ptr %0, ptr %1, i32 %2, i32 %3, i32 %4, i32 %5)
; CHECK: run:
; CHECK-NOT: store
; CHECK-COUNT-4: load float
; CHECK-COUNT-4: store float
; CHECK-NEXT: ret void
; NONE: define
; NONE-NOT: define
define ptx_kernel void @kernel(ptr %out, ptr %in) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %from = getelementptr float, ptr %in, i32 %block
  %to = getelementptr float, ptr %out, i32 %block
  %x = LOAD float, ptr %from
  store float %x, ptr %to
  ret void
}
