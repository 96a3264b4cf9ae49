; An array of one element size is interleaved among the lanes. One that is also read as bytes is not.
; RUN: %opt --passes=classify,prepare,layout,locals --block=16,1,1 | FileCheck %s --implicit-check-not=alloca
; CHECK: [[WORDS:%.*]] = getelementptr [4 x i8], ptr {{.*}}, i32
; CHECK: getelementptr [40 x i8], ptr {{.*}}, i32
; CHECK: getelementptr [64 x i8], ptr [[WORDS]], i32 %i
define void @kernel(i32 %i) {
  %words = alloca [10 x i32]
  %mixed = alloca [10 x i32]
  %word = getelementptr i32, ptr %words, i32 %i
  store i32 1, ptr %word
  store i32 2, ptr %mixed
  %byte = load i8, ptr %mixed
  ret void
}
