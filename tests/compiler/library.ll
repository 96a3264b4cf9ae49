; The device library supplies what the kernel calls, and no more.
; RUN: %opt --passes=isolate,library | FileCheck %s --implicit-check-not=__heddle_logf
; CHECK: define internal {{.*}}float @__heddle_expf(
declare float @__heddle_expf(float)
define void @kernel(float %x, ptr %out) {
  %y = call float @__heddle_expf(float %x)
  store float %y, ptr %out
  ret void
}
