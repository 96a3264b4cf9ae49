; If one function flushes, all are said to, and what must not flush is written out. So is a negation that is stored.
; RUN: %nvptx=flushing,flush-signs | FileCheck %s
; CHECK: @exact({{.*}}) #[[FLUSHING:[0-9]+]]
; CHECK-NEXT: asm "add.rn.f32 $0, $1, $2;"
; CHECK: @kernel({{.*}}) #[[FLUSHING]]
; CHECK: fmul float
; CHECK: asm "neg.ftz.f32 $0, $1;", "=f,f"(float %x)
define float @exact(float %x) {
  %sum = fadd float %x, %x
  ret float %sum
}
define ptx_kernel void @kernel(float %x, ptr %out) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %square = fmul float %x, %x
  call float @exact(float %square)
  %opposite = fneg float %x
  store float %opposite, ptr %out
  ret void
}
