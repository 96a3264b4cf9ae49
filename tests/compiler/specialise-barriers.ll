; Loops with barriers are unrolled, unless that would make hundreds of them. Then only the innermost are.
; RUN: %opt --passes=specialise --block=2,1,1 | grep -c 'call void @__heddle_barrier' | grep -x 8
; RUN: %opt --passes=specialise --block=64,1,1 | grep -c 'call void @__heddle_barrier' | grep -x 4
declare i32 @__heddle_block_dim_x()
declare void @__heddle_barrier()
define void @kernel(ptr %out) {
entry:
  %items = call i32 @__heddle_block_dim_x()
  br label %outer
outer:
  %item = phi i32 [0, %entry], [%next_item, %latch]
  br label %inner
inner:
  %step = phi i32 [0, %outer], [%next_step, %inner]
  store volatile i32 %step, ptr %out
  call void @__heddle_barrier()
  %next_step = add i32 %step, 1
  %more_steps = icmp ult i32 %next_step, 4
  br i1 %more_steps, label %inner, label %latch
latch:
  %next_item = add i32 %item, 1
  %more_items = icmp ult i32 %next_item, %items
  br i1 %more_items, label %outer, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
