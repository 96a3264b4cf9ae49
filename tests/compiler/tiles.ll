; Each warp gets scratch memory for matrix products, and the product is one SIMD routine.
; RUN: %opt --passes=reserve-tiles,tile-products --block=32,1,1 | FileCheck %s -D#WARPS=1
; RUN: %opt --passes=reserve-tiles,tile-products --block=40,1,1 | FileCheck %s -D#WARPS=2
; CHECK: @heddle.tiles = external global {{.}}[[#mul(WARPS, 4096)]] x i8], section "heddle.shared"
; CHECK: define internal void @__heddle_multiply_16x16x16(ptr
; CHECK: call <16 x float> @llvm.fmuladd.v16f32(
; CHECK: call void @__heddle_multiply_16x16x16(ptr @heddle.tiles)
declare ptr @__heddle_tile_memory()
declare void @__heddle_multiply_16x16x16(ptr)
define void @kernel() {
  %rows = call ptr @__heddle_tile_memory()
  call void @__heddle_multiply_16x16x16(ptr %rows)
  ret void
}
