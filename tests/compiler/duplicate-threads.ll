; Of the threads that differ only in an index that the kernel ignores, one runs.
; RUN: %opt --passes=duplicate-threads --block=32,8,2 | FileCheck %s
; CHECK: [[Y:%.*]] = call i32 @__heddle_thread_y()
; CHECK-NEXT: [[FIRST:%.*]] = icmp eq i32 [[Y]], 0
; CHECK-NEXT: br i1 [[FIRST]], label %{{.*}}, label %duplicate
; CHECK-NOT: label %duplicate
declare i32 @__heddle_thread_z()
define void @kernel(ptr %sums) {
  %z = call i32 @__heddle_thread_z()
  %at = getelementptr i32, ptr %sums, i32 %z
  store i32 1, ptr %at
  ret void
}
