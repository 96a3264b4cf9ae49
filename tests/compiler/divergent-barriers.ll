; Threads that skip a barrier and have work left make the kernel a state machine. Whole blocks that do so do not.
; RUN: sed 's/INDEX/thread_x/' %s > %t.ll && %compile opt %t.ll --passes=%widen --block=64,1,1 | FileCheck %s
; RUN: sed 's/INDEX/block_x/' %s > %t.ll && %compile opt %t.ll --passes=%widen --block=64,1,1 | FileCheck %s --check-prefix=WHOLE
; CHECK: threads of a block may take different ways to a barrier
; WHOLE-NOT: different ways
declare i32 @__heddle_INDEX()
declare void @__heddle_barrier()
define void @kernel(ptr %out) {
  %i = call i32 @__heddle_INDEX()
  %low = icmp ult i32 %i, 32
  br i1 %low, label %waits, label %rest
waits:
  call void @__heddle_barrier()
  br label %rest
rest:
  store i32 1, ptr %out
  ret void
}
