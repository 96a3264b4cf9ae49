; The loop of a BANG C intrinsic is vectorised, even with a maths function in it.
; RUN: %opt --passes=vectorise-intrinsics | FileCheck %s
; CHECK: call <16 x float> @__heddle_sleef_atanf.16(
declare float @__heddle_sleef_atanf(float)
define void @kernel(ptr %data) section "bang.kernel" {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr inbounds float, ptr %data, i64 %i
  %x = load float, ptr %at
  %y = call float @__heddle_sleef_atanf(float %x)
  store float %y, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %done
done:
  ret void
}
