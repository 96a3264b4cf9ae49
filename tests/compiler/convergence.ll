; Shuffles in two arms meet if the arms divide a warp, and not if whole warps take each.
; RUN: sed 's/BIT/1/' %s > %t.ll && %compile opt %t.ll --passes=%widen --block=64,1,1 | FileCheck %s
; RUN: sed 's/BIT/32/' %s > %t.ll && %compile opt %t.ll --passes=%widen --block=64,1,1 | FileCheck %s --check-prefix=WHOLE
; CHECK: lanes may come to a warp operation by different ways
; WHOLE-NOT: different ways
declare i32 @__heddle_thread_x()
declare i32 @__heddle_permute(i32, i32, i32)
define void @kernel() {
  %t = call i32 @__heddle_thread_x()
  %bit = and i32 %t, BIT
  %even = icmp eq i32 %bit, 0
  br i1 %even, label %left, label %right
left:
  call i32 @__heddle_permute(i32 -1, i32 %t, i32 1)
  ret void
right:
  call i32 @__heddle_permute(i32 -1, i32 %t, i32 0)
  ret void
}
