; Conversions and divisions are the GPU's own instructions, and so is a warp's reduction from sm_80 on.
; RUN: sed 's/CARD/80/' %s > %t.ll && %compile pack %t.ll --nvptx-passes=operations | FileCheck %s --check-prefixes=CHECK,AMPERE
; RUN: sed 's/CARD/75/' %s > %t.ll && %compile pack %t.ll --nvptx-passes=operations | FileCheck %s --check-prefixes=CHECK,TURING
; CHECK: call float @llvm.nvvm.div.approx.f(float %a, float %b)
; CHECK: call i32 @llvm.nvvm.f2i.rz(
; AMPERE: call i32 @llvm.nvvm.redux.sync.add(
; TURING: call i32 @__heddle_reduce_add(
declare i32 @__heddle_reduce_add(i32, i32)
define ptx_kernel void @kernel(float %a, float %b) "heddle-architecture"="CARD" "heddle-approximate-division" {
  %quotient = fdiv float %a, %b
  %whole = fptosi float %quotient to i32
  call i32 @__heddle_reduce_add(i32 -1, i32 %whole)
  ret void
}
