; A stride that counts bytes, as NumPy's do, is likely to be the element's size. One that counts elements is a row's.
; RUN: %opt --passes=%widen,clean-up --block=16,1,1 | FileCheck %s
; CHECK: a load is a gather wherever a test finds it is not contiguous
; CHECK-NEXT: a store is a scatter{{$}}
; CHECK: load <16 x i32>
declare i32 @__heddle_thread_x()
define void @kernel(ptr %data, ptr %out, i32 %stride) {
  %t = call i32 @__heddle_thread_x()
  %product = mul nsw i32 %stride, %t
  %offset = sext i32 %product to i64
  %from = getelementptr i8, ptr %data, i64 %offset
  %value = load i32, ptr %from
  %to = getelementptr i32, ptr %out, i64 %offset
  store i32 %value, ptr %to
  ret void
}
