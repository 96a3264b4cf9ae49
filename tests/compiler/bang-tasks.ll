; In BANG C, an on-chip variable gets a place in scratch memory, the larger first, and taskId becomes a call.
; RUN: %opt --passes=tasks,task-variables | FileCheck %s
; RUN: %opt --passes=tasks,place-on-chip | FileCheck %s --check-prefix=PLACED
; CHECK: declined: it is BANG C
; CHECK: @small = external global [16 x i8], section "heddle.bang.nram"
; CHECK: call i32 @__heddle_task_taskId()
; CHECK-NOT: asm
; CHECK: call void @__heddle_note_sync(i32 -1)
; PLACED: [[SCRATCH:%.*]] = call ptr @__heddle_shared()
; PLACED-NEXT: [[SMALL:%.*]] = getelementptr i8, ptr [[SCRATCH]], i64 256
; PLACED-NEXT: [[LARGE:%.*]] = call ptr @__heddle_shared()
; PLACED: store i32 %id, ptr [[SMALL]]
; PLACED: store i32 %id, ptr [[LARGE]]
@small = internal global [16 x i8] undef, section "bang.nram"
@large = internal global [256 x i8] undef, section "bang.nram"
@__heddle_task_taskId = external global i32
define void @kernel() section "bang.kernel" {
  %id = load i32, ptr @__heddle_task_taskId
  store i32 %id, ptr @small
  store i32 %id, ptr @large
  call void asm sideeffect "sync;", ""()
  ret void
}
