; Conversions saturate at 32 bits at least, and a NaN in a double gives the top bit.
; RUN: %opt --passes=conversions | FileCheck %s
; CHECK: [[WIDE:%.*]] = call i32 @llvm.fptoui.sat.i32.f32(float %x)
; CHECK-NEXT: trunc i32 [[WIDE]] to i8
; CHECK: [[WHOLE:%.*]] = call i32 @llvm.fptosi.sat.i32.f64(double %y)
; CHECK: select i1 {{.*}}, i32 -2147483648, i32 [[WHOLE]]
define void @kernel(float %x, double %y, ptr %out) {
  %byte = fptoui float %x to i8
  store i8 %byte, ptr %out
  %int = fptosi double %y to i32
  store i32 %int, ptr %out
  ret void
}
