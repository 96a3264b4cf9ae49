; The buffer for a child's arguments is a local array, with its size in the word before it.
; RUN: %opt --passes=parameter-buffers | FileCheck %s
; RUN: %nvptx=parameter-buffers | FileCheck %s
; CHECK: %parameters = alloca [88 x i8], align 64
; CHECK: [[SIZE:%.*]] = getelementptr i8, ptr %parameters, i64 56
; CHECK: store i64 24, ptr [[SIZE]]
; CHECK: [[BUFFER:%.*]] = getelementptr i8, ptr %parameters, i64 64
; CHECK: store i32 7, ptr [[BUFFER]]
declare ptr @__heddle_parameter_buffer(i64, i64)
define ptx_kernel void @kernel() {
  %buffer = call ptr @__heddle_parameter_buffer(i64 8, i64 24)
  store i32 7, ptr %buffer
  ret void
}
