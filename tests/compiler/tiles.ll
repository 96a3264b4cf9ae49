; A loop's sums stay in the warp's rows, a loaded factor is used where it lies, and the products are one batch.
; RUN: %opt --passes=tiles --block=32,1,1 | FileCheck %s -D#WARPS=1
; RUN: %opt --passes=tiles --block=40,1,1 | FileCheck %s -D#WARPS=2
; RUN: %opt --passes=tiles,tile-routines --block=32,1,1 | FileCheck %s --check-prefix=ROUTINES

; CHECK: @heddle.tiles = external global {{.}}[[#mul(WARPS, 13312)]] x i8], section "heddle.shared"
; One load of two tiles into row 96. Then 2 tall factors, 2 flat ones and a pair, which is one chain of 2 steps.
; CHECK: [i32 1, i32 96, i32 2, i32 0]
; CHECK: [i32 0, i32 0, i32 2, i32 2, i32 1, i32 96, i32 97, i32 2, i32 3, i32 100, i32 100, i32 2,
; CHECK-COUNT-4: store i32 0,
; CHECK-NOT: {{ load | phi i32 .*sum}}
; CHECK: call void @__heddle_load_batch(
; CHECK-NOT: {{ load }}
; CHECK-COUNT-2: store i32 %
; CHECK: call void @__heddle_multiply_batch(
; CHECK-NOT: {{ load |_batch}}
; CHECK: done:
; CHECK: load float
; ROUTINES: call void @__heddle_multiply_batch_16(
; ROUTINES: define internal void @__heddle_multiply_batch_16(
; ROUTINES: call <16 x float> @llvm.fmuladd.v16f32(
declare <4 x i32> @__heddle_load_tiles(i32, i32, i32, i32)
declare <4 x i32> @__heddle_multiply_tiles(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
define void @kernel(ptr %out, i32 %count, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum0 = phi i32 [0, %entry], [%e0, %loop]
  %sum1 = phi i32 [0, %entry], [%e1, %loop]
  %sum2 = phi i32 [0, %entry], [%e2, %loop]
  %sum3 = phi i32 [0, %entry], [%e3, %loop]
  %a = call <4 x i32> @__heddle_load_tiles(i32 -1, i32 %i, i32 2, i32 0)
  %a0 = extractelement <4 x i32> %a, i32 0
  %a1 = extractelement <4 x i32> %a, i32 1
  %d = call <4 x i32> @__heddle_multiply_tiles(i32 -1, i32 0, i32 0, i32 %a0, i32 %a1, i32 %b, i32 %sum0, i32 %sum1, i32 %sum2, i32 %sum3)
  %d0 = extractelement <4 x i32> %d, i32 0
  %d1 = extractelement <4 x i32> %d, i32 1
  %d2 = extractelement <4 x i32> %d, i32 2
  %d3 = extractelement <4 x i32> %d, i32 3
  %e = call <4 x i32> @__heddle_multiply_tiles(i32 -1, i32 0, i32 0, i32 %a0, i32 %a1, i32 %i, i32 %d0, i32 %d1, i32 %d2, i32 %d3)
  %e0 = extractelement <4 x i32> %e, i32 0
  %e1 = extractelement <4 x i32> %e, i32 1
  %e2 = extractelement <4 x i32> %e, i32 2
  %e3 = extractelement <4 x i32> %e, i32 3
  %next = add i32 %i, 16
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  %result = bitcast i32 %e2 to float
  %twice = fadd float %result, %result
  store float %twice, ptr %out
  ret void
}
