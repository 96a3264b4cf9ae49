; Threads that skip a barrier and have work left make the kernel a state machine. Whole blocks that do so do not.
; DEFINE: %{lower} = %compile opt - --block=64,1,1 --passes=classify,prepare,layout,structure,shapes,convergence,divergent-barriers
; RUN: sed 's/INDEX/thread_x/' %s | %{lower} | FileCheck %s
; RUN: sed 's/INDEX/block_x/' %s | %{lower} | FileCheck %s --check-prefix=WHOLE
; CHECK: threads of a block may take different ways to a barrier
; CHECK: {{^}}resume:
; CHECK: store i32 1, ptr %out
; CHECK: {{^}}suspend:
; CHECK: call void @__heddle_barrier()
; WHOLE-NOT: {{different ways|resume}}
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
