; A pointer that a loop steps becomes its first value plus an offset, and an index is extended to 64 bits.
; RUN: %opt --passes=prepare,structure | FileCheck %s --implicit-check-not='phi ptr'
; CHECK: [[OFFSET:%offset[.0-9]*]] = phi i64 [ 0,
; CHECK: [[AT:%.*]] = getelementptr i8, ptr %start, i64 [[OFFSET]]
; CHECK: store i32 0, ptr [[AT]]
; CHECK: sext i32 %n to i64
define void @kernel(ptr %start, ptr %end, i32 %n) {
entry:
  br label %loop
loop:
  %p = phi ptr [%start, %entry], [%next, %loop]
  store i32 0, ptr %p
  %next = getelementptr i32, ptr %p, i32 %n
  %again = icmp ult ptr %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
