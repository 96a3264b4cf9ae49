; Switches become branches, copies become loops, and a ballot becomes a vote of all lanes under its mask.
; RUN: %opt --passes=prepare | FileCheck %s --implicit-check-not=switch --implicit-check-not='call void @llvm'
; CHECK: [[VOTES:%.*]] = call i32 @__heddle_gang_vote(i32 %mask,
; CHECK-NEXT: and i32 [[VOTES]], %mask
; CHECK: copy:
; CHECK: load i32
declare i32 @__heddle_ballot(i32, i32)
define void @kernel(ptr %to, ptr %from, i32 %mask) {
  call void @llvm.assume(i1 true)
  %votes = call i32 @__heddle_ballot(i32 %mask, i32 1)
  switch i32 %votes, label %done [i32 1, label %copies
                                  i32 5, label %copies]
copies:
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 400, i1 false)
  br label %done
done:
  ret void
}
