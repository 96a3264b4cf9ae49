; No division traps and no shift is undefined. Constant divisors are left alone.
; RUN: %opt --passes=guard-arithmetic | FileCheck %s
; CHECK: %divisor = select i1 {{.*}}, i32 1, i32
; CHECK: sdiv i32 {{.*}}, %divisor
; CHECK: %third = udiv i32 %a, 3
; CHECK: icmp ule i32 %b, 31
define void @kernel(i32 %a, i32 %b, ptr %out) {
  %quotient = sdiv i32 %a, %b
  %third = udiv i32 %a, 3
  %shifted = shl i32 %quotient, %b
  store i32 %shifted, ptr %out
  ret void
}
