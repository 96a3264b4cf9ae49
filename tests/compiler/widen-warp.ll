; A shuffle by a constant distance is a permutation, a vote is a mask, and a warp's additions take one lock.
; RUN: %opt --passes=%widen,clean-up --block=32,1,1 | FileCheck %s
; CHECK: shufflevector <16 x i32> {{.*}} <i32 1, i32 0, i32 3, i32 2,
; CHECK: bitcast <16 x i1>
; CHECK: call i32 @llvm.vector.reduce.add
; CHECK: atomicrmw add
; CHECK-NOT: atomicrmw
declare i32 @__heddle_lane()
declare i32 @__heddle_permute(i32, i32, i32)
declare i32 @__heddle_ballot(i32, i32)
define void @kernel(ptr %data, ptr %total) {
  %lane = call i32 @__heddle_lane()
  %at = getelementptr i32, ptr %data, i32 %lane
  %own = load i32, ptr %at
  %partner = xor i32 %lane, 1
  %other = call i32 @__heddle_permute(i32 -1, i32 %own, i32 %partner)
  store i32 %other, ptr %at
  %votes = call i32 @__heddle_ballot(i32 -1, i32 %other)
  %term = xor i32 %votes, %own
  atomicrmw add ptr %total, i32 %term monotonic
  ret void
}
