; Looking things up from lists of different lengths is quicker in scalar code.
; RUN: %opt --passes=%widen,clean-up --block=64,1,1 | FileCheck %s --implicit-check-not=gather
; CHECK: vector executor, AVX-512: 1 thread at a time
declare i32 @__heddle_thread_x()
define void @kernel(ptr %starts, ptr %lists, ptr %table) {
entry:
  %t = call i32 @__heddle_thread_x()
  %own = getelementptr i32, ptr %starts, i32 %t
  %start = load i32, ptr %own
  br label %loop
loop:
  %k = phi i32 [%start, %entry], [%next, %loop]
  %item.at = getelementptr i32, ptr %lists, i32 %k
  %item = load i32, ptr %item.at
  %at = getelementptr i32, ptr %table, i32 %item
  store i32 1, ptr %at
  %next = add i32 %k, 1
  %again = icmp sgt i32 %item, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}
