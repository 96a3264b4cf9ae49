; Each thread sums a row of its own. By x, the loop is unrolled and transposed; with rows of y beside it, the lanes
; run along y and nothing needs to be.
; RUN: %opt --passes=classify,prepare,plan --block=256,1,1 | FileCheck %s --check-prefix=UNROLLED
; RUN: %opt --passes=%widen,clean-up --block=256,1,1 | FileCheck %s --check-prefix=WALKS
; RUN: %opt --passes=%widen,clean-up --block=16,16,1 | FileCheck %s --check-prefix=ALONG-Y --implicit-check-not=gather
; UNROLLED-COUNT-8: load float
; WALKS: 16 threads at a time
; WALKS-COUNT-32: load <4 x
; ALONG-Y: 128 threads at a time
; ALONG-Y-COUNT-8: load float
declare i32 @__heddle_thread_x()
define void @kernel(ptr %matrix, ptr %out, i32 %n) {
entry:
  %t = call i32 @__heddle_thread_x()
  %start = mul nsw i32 %t, %n
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%more, %loop]
  %index = add nsw i32 %start, %k
  %at = getelementptr float, ptr %matrix, i32 %index
  %x = load float, ptr %at
  %more = fadd float %sum, %x
  %next = add nsw i32 %k, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr float, ptr %out, i32 %t
  store float %more, ptr %to
  ret void
}
