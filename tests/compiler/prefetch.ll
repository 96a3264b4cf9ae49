; In a loop with a barrier, a load asks for what it will read in the next iteration.
; RUN: %opt --passes=classify,prepare,prefetch | FileCheck %s
; CHECK: [[BASE:%.*]] = add i32 %base, %pitch
; CHECK-NEXT: [[INDEX:%.*]] = add i32 [[BASE]], %t
; CHECK-NEXT: [[AT:%.*]] = getelementptr float, ptr %data, i32 [[INDEX]]
; CHECK-NEXT: call void @llvm.prefetch.p0(ptr [[AT]],
declare i32 @__heddle_thread_x()
declare void @__heddle_barrier()
define void @kernel(ptr %data, i32 %pitch, i32 %end) {
entry:
  %t = call i32 @__heddle_thread_x()
  br label %loop
loop:
  %base = phi i32 [0, %entry], [%next, %loop]
  %index = add i32 %base, %t
  %at = getelementptr float, ptr %data, i32 %index
  %x = load float, ptr %at
  call void @__heddle_barrier()
  %next = add i32 %base, %pitch
  %again = icmp slt i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
