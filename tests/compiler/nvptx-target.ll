; The card and the version of PTX rise to what the code holds. The pass changes no IR, so the image's text tells.
; RUN: sed 's/INSTRUCTION/membar.gl/' %s > %t.ll && %compile pack %t.ll -o %t.image
; RUN: llvm-strings %t.image | FileCheck %s --check-prefix=LEAST
; RUN: sed 's/INSTRUCTION/fence.proxy.async/' %s > %t.ll && %compile pack %t.ll -o %t.image
; RUN: llvm-strings %t.image | FileCheck %s
; RUN: %compile pack %t.ll --nvptx-passes=target | FileCheck %s --check-prefix=IR
; LEAST: .version 7.8
; LEAST-NEXT: .target sm_75
; CHECK: .version 8.0
; CHECK-NEXT: .target sm_90
; IR: asm sideeffect "fence.proxy.async;"
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @kernel() {
  call void asm sideeffect "INSTRUCTION;", ""()
  ret void
}
