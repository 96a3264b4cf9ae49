; Under --use_fast_math a division of floats has the range of __fdividef. Reciprocals and doubles keep theirs.
; RUN: %opt --passes=divisions | FileCheck %s
; CHECK: call float @__heddle_fast_dividef(float %a, float %b)
; CHECK-NEXT: fdiv float 1.0
; CHECK-NEXT: fdiv double
; CHECK-LABEL: @exact(
; CHECK-NEXT: fdiv float %a, %b
define void @kernel(float %a, float %b, double %c) "heddle-approximate-division" {
  fdiv float %a, %b
  fdiv float 1.0, %b
  fdiv double %c, %c
  ret void
}
define void @exact(float %a, float %b) {
  fdiv float %a, %b
  ret void
}
