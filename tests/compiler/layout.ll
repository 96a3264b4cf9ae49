; Narrow blocks with nothing shared sit side by side in a gang. Others are padded to whole gangs.
; RUN: %opt --passes=classify,prepare,layout --block=4,1,1 | FileCheck %s --check-prefix=FUSED
; RUN: %opt --passes=classify,prepare,layout --block=100,1,1 | FileCheck %s --check-prefix=PADDED
; RUN: %opt --passes=classify,prepare,layout --block=64,1,1 | FileCheck %s --check-prefix=EVEN
; RUN: %opt --passes=classify,prepare,layout --block=0,1,1 | FileCheck %s --check-prefix=OPEN
; FUSED: udiv i32 {{.*}}, 4
; FUSED: call i32 @__heddle_batch_size()
; PADDED: %present = icmp ult i32 {{.*}}, 100
; PADDED: br i1 %present
; EVEN-NOT: %present
; OPEN: call i32 @__heddle_block_dim_x()
; OPEN: br i1 %present
declare i32 @__heddle_thread_x()
define void @kernel(ptr %out) {
  %t = call i32 @__heddle_thread_x()
  store i32 %t, ptr %out
  ret void
}
