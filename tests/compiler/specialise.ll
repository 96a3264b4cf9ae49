; A known block shape folds, and makes a thread's place in the grid non-negative, so that a division is a shift.
; RUN: %opt --passes=specialise --block=64,1,1 --disjoint | FileCheck %s --implicit-check-not=sdiv
; RUN: %opt --passes=specialise | FileCheck %s --check-prefix=OPEN
; CHECK: define void @kernel(ptr noalias %out)
; CHECK-NOT: call {{.*}}block_dim_x
; CHECK: lshr
; OPEN: define void @kernel(ptr %out)
; OPEN: sdiv
declare i32 @__heddle_thread_x()
declare i32 @__heddle_block_x()
declare i32 @__heddle_block_dim_x()
define void @kernel(ptr %out) {
  %thread = call i32 @__heddle_thread_x()
  %block = call i32 @__heddle_block_x()
  %size = call i32 @__heddle_block_dim_x()
  %start = mul i32 %block, %size
  %i = add i32 %start, %thread
  %warp = sdiv i32 %i, 32
  store i32 %warp, ptr %out
  ret void
}
