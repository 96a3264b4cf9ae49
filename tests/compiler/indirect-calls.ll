; A function's address becomes a number, and an indirect call a switch over the functions of its type.
; RUN: %opt --passes=indirect-calls | FileCheck %s
; CHECK: @table = global [2 x ptr] [ptr inttoptr (i64 [[TWICE:-?[0-9]+]] to ptr)
; CHECK: switch i64
; CHECK-NEXT: i64 [[TWICE]], label
; CHECK-NEXT: ]
; CHECK-DAG: call i32 @twice(
; CHECK-DAG: call void @__heddle_fault(i32 1)
@table = global [2 x ptr] [ptr @twice, ptr @other_type]
define i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
define void @other_type() {
  ret void
}
define void @kernel(ptr %function, ptr %out) {
  %y = call i32 %function(i32 4)
  store i32 %y, ptr %out
  ret void
}
