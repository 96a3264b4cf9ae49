; The maximum with +0 is the processor's own. A running maximum is never NaN, so only its ties are mended.
; RUN: %compile opt %s --passes=strict-minmax,expand-minmax --cpu=x86-64-v3 | FileCheck %s
; CHECK: [[WINS:%.*]] = fcmp ogt float %x, 0.0
; CHECK-NEXT: select i1 [[WINS]], float %x, float 0.0
; CHECK-NEXT: store
; CHECK: fcmp une float %x, %largest
; CHECK-NOT: fcmp uno
; CHECK: done:
; CHECK: fcmp uno float %y, %y
define void @kernel(ptr %out, float %y, i1 %more) {
entry:
  br label %again
again:
  %largest = phi float [0xFFF0000000000000, %entry], [%next, %again]
  %x = load volatile float, ptr %out
  %rectified = call float @llvm.maxnum.f32(float %x, float 0.0)
  store float %rectified, ptr %out
  %next = call float @llvm.maxnum.f32(float %largest, float %x)
  br i1 %more, label %again, label %done
done:
  %least = call float @llvm.minnum.f32(float %x, float %y)
  store float %least, ptr %out
  ret void
}
