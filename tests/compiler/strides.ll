; A parameter that counts the bytes between elements gets the launch's value. Other small numbers do not.
; RUN: %opt --passes=strides --strides=1e,0,1e | FileCheck %s
; RUN: %opt --passes=strides | FileCheck %s --check-prefix=UNKNOWN
; CHECK: mul i64 %i, 16
; CHECK: mul i64 %i, %elements
; CHECK: mul i64 16, %i
; CHECK: store i64 %count
; UNKNOWN: mul i64 %i, %bytes
define void @kernel(ptr %p, i64 %bytes, i64 %elements, i64 %in_sum, i64 %count) {
  %i = load i64, ptr %p
  %offset = mul i64 %i, %bytes
  %a = getelementptr i8, ptr %p, i64 %offset
  %index = mul i64 %i, %elements
  %b = getelementptr float, ptr %a, i64 %index
  %start = ptrtoint ptr %b to i64
  %term = mul i64 %in_sum, %i
  %sum = add i64 %start, %term
  %c = inttoptr i64 %sum to ptr
  store i64 %count, ptr %c
  ret void
}
