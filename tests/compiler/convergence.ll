; Shuffles in two arms meet if the arms divide a warp, and not if whole warps take each. Those that may are left
; unproved, and get a test and a rendezvous.
; DEFINE: %{prove} = %compile opt - --block=64,1,1 --passes=classify,prepare,layout,structure,shapes,convergence
; RUN: sed 's/BIT/1/' %s | %{prove} | FileCheck %s
; RUN: sed 's/BIT/1/' %s | %{prove},divergent-barriers | FileCheck %s --check-prefix=MEET
; RUN: sed 's/BIT/32/' %s | %{prove},divergent-barriers | FileCheck %s --check-prefix=WHOLE
; CHECK: lanes may come to a warp operation by different ways
; MEET-DAG: {{^}}diverged:
; MEET-DAG: {{^}}deadlock:
; MEET-DAG: {{^}}rendezvous:
; WHOLE-NOT: {{different ways|rendezvous}}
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
