; SLEEF is called in its deterministic variants, a register at a time. A reciprocal root starts from an estimate.
; RUN: %opt --passes=%widen,maths --block=64,1,1 | FileCheck %s
; RUN: %opt --passes=maths --cpu=x86-64 | FileCheck %s --check-prefix=PLAIN
; CHECK: call <8 x double> @Sleef_finz_atand8_u10avx512f(
; CHECK: call <16 x float> @llvm.x86.avx512.rsqrt14.ps.512(
; PLAIN: call double @Sleef_cinz_atand1_u10purec(
; PLAIN: call float @llvm.sqrt.f32(
declare i32 @__heddle_thread_x()
declare double @__heddle_sleef_atan(double)
declare float @__heddle_machine_rsqrtf(float)
define void @kernel(ptr %out) {
  %t = call i32 @__heddle_thread_x()
  %x = sitofp i32 %t to double
  %angle = call double @__heddle_sleef_atan(double %x)
  %narrow = fptrunc double %angle to float
  %root = call float @__heddle_machine_rsqrtf(float %narrow)
  %at = getelementptr float, ptr %out, i32 %t
  store float %root, ptr %at
  ret void
}
