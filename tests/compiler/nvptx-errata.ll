; A shift into the sign loses its nsw, and an index that may wrap is frozen before it is extended.
; RUN: %nvptx=shift-erratum,wrap-erratum | FileCheck %s
; CHECK: %top = shl i32 %a, 31
; CHECK-NEXT: %doubled = shl nsw i32 %a, 1
; CHECK-NEXT: sext i32 %doubled
; CHECK-NEXT: %sum = add i32 %a, %b
; CHECK-NEXT: [[FROZEN:%.*]] = freeze i32 %sum
; CHECK-NEXT: sext i32 [[FROZEN]]
define ptx_kernel void @kernel(i32 %a, i32 %b) {
  %top = shl nsw i32 %a, 31
  %doubled = shl nsw i32 %a, 1
  sext i32 %doubled to i64
  %sum = add i32 %a, %b
  sext i32 %sum to i64
  ret void
}
