; What nothing uses goes, and a splat that a loop repeats is made once, before it.
; RUN: %opt --passes=clean-up | FileCheck %s --implicit-check-not=unused
; CHECK: shufflevector
; CHECK: {{^}}gangs:
; CHECK-NOT: shufflevector
; CHECK: store <16 x i32>
define void @kernel(ptr %out, i32 %n, i64 %count) {
entry:
  br label %gangs
gangs:
  %gang = phi i64 [0, %entry], [%next, %gangs]
  %one = insertelement <16 x i32> poison, i32 %n, i32 0
  %splat = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
  %unused = add <16 x i32> %splat, %splat
  %at = getelementptr <16 x i32>, ptr %out, i64 %gang
  store <16 x i32> %splat, ptr %at
  %next = add i64 %gang, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %gangs, label %done
done:
  ret void
}
