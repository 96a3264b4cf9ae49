; Loads of a thread's two adjacent words are two contiguous loads, and a shuffle for each word.
; RUN: %opt --passes=classify,prepare,layout,structure,shapes,regions,widen --block=16,1,1 \
; RUN:     | FileCheck %s --implicit-check-not=gather --implicit-check-not=masked
; CHECK-COUNT-2: load <16 x i32>
; CHECK: shufflevector {{.*}} <i32 0, i32 2, i32 4,
; CHECK: shufflevector {{.*}} <i32 1, i32 3, i32 5,
; CHECK-NOT: load <
; CHECK: fadd <16 x float>
declare i32 @__heddle_thread_x()
define void @kernel(ptr %points, ptr %out) {
  %t = call i32 @__heddle_thread_x()
  %x.at = getelementptr [2 x float], ptr %points, i32 %t
  %y.at = getelementptr float, ptr %x.at, i32 1
  %x = load float, ptr %x.at
  %y = load float, ptr %y.at
  %sum = fadd float %x, %y
  %to = getelementptr float, ptr %out, i32 %t
  store float %sum, ptr %to
  ret void
}
