; Two arms become two ifs, and a loop with two exits gets one. The arm that leaves comes before the barrier.
; RUN: %opt --passes=prepare,structure | FileCheck %s
; CHECK: br i1 {{.*}}, label %leaves, label %join
; CHECK: leaves:
; CHECK: br i1 %stays, label %{{.*}}, label %join
; CHECK: call void @__heddle_barrier()
; CHECK: header:
; CHECK: br i1 {{.*}}, label %latch, label %join
; CHECK: phi i1 [ %more, %latch ], [ false, %header ]
; CHECK: br i1 {{.*}}, label %header, label %done
; CHECK: ret void
; CHECK-NEXT: }
declare void @__heddle_barrier()
define void @kernel(ptr %out, i1 %stays, i32 %n) {
entry:
  br i1 %stays, label %waits, label %leaves
waits:
  call void @__heddle_barrier()
  br label %header
header:
  %i = phi i32 [0, %waits], [%next, %latch]
  %found = icmp eq i32 %i, 7
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %header, label %exit
exit:
  ret void
leaves:
  store i32 0, ptr %out
  ret void
}
