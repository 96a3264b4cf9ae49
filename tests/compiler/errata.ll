; RUN: %opt --passes=errata | FileCheck %s
; A mask is never shuffled with constants, which x86's back end can get wrong.
; CHECK: and <4 x i1> %{{.*}}, <i1 true, i1 true, i1 false, i1 false>
; CHECK-NEXT: or <4 x i1> %{{.*}}, <i1 false, i1 false, i1 false, i1 true>
define void @kernel(ptr %out, <4 x i1> %mask) {
  %mixed = shufflevector <4 x i1> %mask, <4 x i1> <i1 poison, i1 poison, i1 false, i1 true>, <4 x i32> <i32 0, i32 1, i32 6, i32 7>
  store <4 x i1> %mixed, ptr %out
  ret void
}
