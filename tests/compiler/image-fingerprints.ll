; A kernel's fingerprint changes with any detail of what it reaches, and with nothing else.
; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{fingerprint} = %python %S/Inputs/fingerprint.py %compile
; RUN: %{fingerprint} <%s >original
; RUN: sed 's/^  ret i32 7/%new = load i32, ptr @.str, !range !{i32 1, i32 2} ret i32 8/; s/@0/@.str.9/g' %s | %{fingerprint} | cmp - original
; RUN: sed 's/add nsw/add nuw/' %s | %{fingerprint} >changed && not cmp -s changed original
; RUN: sed 's/c"ab/c"ac/' %s | %{fingerprint} >changed && not cmp -s changed original
; RUN: sed 's/"flag"="1"/"flag"="2"/' %s | %{fingerprint} >changed && not cmp -s changed original
; RUN: sed 's/{ i8, i32 }/{ i8, i64 }/' %s | %{fingerprint} >changed && not cmp -s changed original
; RUN: sed 's/i32 0, i32 9/i32 0, i32 8/' %s | %{fingerprint} >changed && not cmp -s changed original
; Covers: fingerprints
%struct.Pair = type { i8, i32 }
@.str = private constant [4 x i8] c"new\00"
@0 = private constant [3 x i8] c"ab\00"
define internal i32 @unrelated() {
  ret i32 7
}
define ptx_kernel void @earlier() {
  call i32 @unrelated()
  ret void
}
define internal i32 @"odd; name"(ptr %pair) "flag"="1" {
  %field = getelementptr %struct.Pair, ptr %pair, i64 0, i32 1
  %x = load i32, ptr %field, !range !{i32 0, i32 9}
  %y = load i32, ptr @0
  %sum = add nsw i32 %x, %y
  ret i32 %sum
}
define ptx_kernel void @kernel(ptr %pair) {
  call i32 @"odd; name"(ptr %pair)
  ret void
}
