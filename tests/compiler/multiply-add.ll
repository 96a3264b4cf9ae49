; The first product of a sum is fused where both allow it, and no later pass is left free to fuse.
; RUN: %opt --passes=contract | FileCheck %s --implicit-check-not=contract
; RUN: %opt --passes=contract --cpu=x86-64 | FileCheck %s --check-prefix=PLAIN
; CHECK: [[SECOND:%.*]] = fmul float %c, %d
; CHECK: call float @llvm.fma.f32(float %a, float %b, float [[SECOND]])
; CHECK: fadd float %strict, %c
; PLAIN-NOT: llvm.fma
define void @kernel(float %a, float %b, float %c, float %d, ptr %out) {
  %first = fmul contract float %a, %b
  %second = fmul contract float %c, %d
  %sum = fadd contract float %first, %second
  store float %sum, ptr %out
  %strict = fmul float %a, %d
  %unfused = fadd contract float %strict, %c
  store float %unfused, ptr %out
  ret void
}
