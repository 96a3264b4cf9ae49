; The first barrier goes down past a sum, and the second up past what makes two values of one. The third stays:
; the index after it would have to be kept, and the load is not to be passed.
; RUN: %opt --passes=classify,prepare,place-barriers --block=512,1,1 | FileCheck %s
; CHECK: %sum = fadd
; CHECK-NEXT: @__heddle_barrier
; CHECK-NEXT: store float %sum
; CHECK-NEXT: %z = load
; CHECK-NEXT: @__heddle_barrier
; CHECK-NEXT: %twice =
; CHECK: store float %square
; CHECK-NEXT: @__heddle_barrier
; CHECK-NEXT: %after =
declare i32 @__heddle_thread_x()
declare void @__heddle_barrier()
define void @kernel(ptr %data, ptr %more) {
  %t = call i32 @__heddle_thread_x()
  %at = getelementptr float, ptr %data, i32 %t
  %other = getelementptr float, ptr %more, i32 %t
  %x = load float, ptr %at
  %y = load float, ptr %other
  %a = fmul float %x, %x
  %b = fmul float %y, %y
  call void @__heddle_barrier()
  %sum = fadd float %a, %b
  store float %sum, ptr %at
  %z = load float, ptr %other
  %twice = fadd float %z, %z
  %square = fmul float %z, %z
  call void @__heddle_barrier()
  store float %twice, ptr %at
  store float %square, ptr %other
  call void @__heddle_barrier()
  %after = getelementptr float, ptr %at, i32 1
  %w = load float, ptr %after
  store float %w, ptr %other
  ret void
}
