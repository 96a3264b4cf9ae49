; A loop that threads leave at different times carries its masks in 32-bit lanes, unless they have registers.
; RUN: %opt --passes=%widen,clean-up,lane-masks --block=64,1,1 --cpu=x86-64-v3 | FileCheck %s
; RUN: %opt --passes=%widen,clean-up,lane-masks --block=64,1,1 | FileCheck %s --check-prefix=REGISTERS
; CHECK-NOT: phi <8 x i1>
; CHECK: phi <8 x i32>
; CHECK-NOT: phi <8 x i1>
; REGISTERS: phi <16 x i1>
declare i32 @__heddle_thread_x()
define void @kernel(ptr %data) {
entry:
  %t = call i32 @__heddle_thread_x()
  %at = getelementptr float, ptr %data, i32 %t
  %first = load float, ptr %at
  br label %loop
loop:
  %x = phi float [%first, %entry], [%square, %loop]
  %square = fmul float %x, %x
  %small = fcmp olt float %square, 100.0
  br i1 %small, label %loop, label %done
done:
  store float %square, ptr %at
  ret void
}
