; Of four loads, only the one through a table and the clamped one are gathers, and that only behind a test.
; RUN: %opt --passes=%widen,clean-up --block=16,1,1 | FileCheck %s
; CHECK: a load is a gather wherever a test finds it is not contiguous
; CHECK-NEXT: a load is a gather{{$}}
; CHECK: shufflevector <16 x i32> {{.*}} <i32 15, i32 14, i32 13,
; CHECK: call <16 x i32> @llvm.masked.gather
declare i32 @__heddle_thread_x()
define void @kernel(ptr %data, ptr %out, i32 %last) {
  %t = call i32 @__heddle_thread_x()
  %mirrored = sub i32 15, %t
  %a.at = getelementptr i32, ptr %data, i32 %mirrored
  %a = load i32, ptr %a.at
  %clamped = call i32 @llvm.smin.i32(i32 %t, i32 %last)
  %b.at = getelementptr i32, ptr %data, i32 %clamped
  %b = load i32, ptr %b.at
  %c.at = getelementptr i32, ptr %data, i32 %a
  %c = load i32, ptr %c.at
  %d = load i32, ptr %data
  %bc = add i32 %b, %c
  %sum = add i32 %bc, %d
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %sum, ptr %to
  ret void
}
