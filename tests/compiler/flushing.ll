; A kernel keeps its flushes until the end, and then loses those that the processor's mode makes. A double that could
; be subnormal rules that mode out, and the flushes become masks; one that comes from a float does not.
; RUN: sed 's/WIDE/fpext float %%x to double/' %s > %t.ll
; RUN: %compile opt %t.ll --passes=flushes,specialise,float-mode,drop-flushes | FileCheck %s --check-prefix=MODE
; RUN: sed 's/WIDE/load double, ptr %%sum/' %s > %t.ll
; RUN: %compile opt %t.ll --passes=flushes,specialise,float-mode,drop-flushes | FileCheck %s --check-prefix=MASKS

; MODE-NOT: extra work
; MODE: %product = fmul float %y, %z
; MODE-NEXT: store volatile float %product
; MODE-NEXT: [[X:%.*]] = call float @llvm.canonicalize.f32(float %x)
; MODE-NEXT: fneg float [[X]]

; MASKS: this keeps subnormal numbers, so flushing the others takes extra work
; MASKS-NOT: call float @llvm.canonicalize
; MASKS: fcmp olt float {{.*}}, 0x3810000000000000
; MASKS-NOT: call float @llvm.canonicalize
define void @kernel(ptr %out, ptr %sum, float %x, float %y, float %z) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %product = fmul float %y, %z
  store volatile float %product, ptr %out
  %opposite = fneg float %x
  store volatile float %opposite, ptr %out
  %wide = WIDE
  %scaled = fmul double %wide, 0.1
  store double %scaled, ptr %sum
  ret void
}
