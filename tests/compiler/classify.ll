; Swapping with a fixed value until it works is a lock, and needs fibers. Retrying with the value just seen is not.
; RUN: sed 's/EXPECTED/0/' %s > %t.ll && %compile opt %t.ll --passes=classify,switch-points | FileCheck %s
; RUN: sed 's/EXPECTED/%%seen/' %s > %t.ll && %compile opt %t.ll --passes=classify | FileCheck %s --check-prefix=RETRY
; CHECK: declined: a thread waits in a loop for another to write
; CHECK: call void @__heddle_pause()
; RETRY-NOT: declined
define void @kernel(ptr %word) {
entry:
  br label %again
again:
  %seen = phi i32 [0, %entry], [%old, %again]
  %swap = cmpxchg ptr %word, i32 EXPECTED, i32 1 monotonic monotonic
  %old = extractvalue {i32, i1} %swap, 0
  %won = extractvalue {i32, i1} %swap, 1
  br i1 %won, label %done, label %again
done:
  ret void
}
