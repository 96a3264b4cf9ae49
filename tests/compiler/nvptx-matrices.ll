; A matrix primitive becomes the intrinsic of its shape, type and layout, and then that for shared memory.
; RUN: %nvptx=matrices | FileCheck %s
; RUN: %nvptx=matrices,matrix-spaces | FileCheck %s --check-prefix=SHARED
; CHECK: call {{.*}} @llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p0(ptr addrspacecast
; SHARED: call {{.*}} @llvm.nvvm.wmma.m16n16k16.load.a.row.stride.f16.p3(ptr addrspace(3) @tile, i32 16)
@tile = internal addrspace(3) global [256 x half] undef
declare <8 x i32> @__heddle_load_matrix(i32, i32, i32, i32, i32, i32, ptr, i32)
define ptx_kernel void @kernel() {
  call <8 x i32> @__heddle_load_matrix(i32 16, i32 16, i32 16, i32 0, i32 0, i32 0,
                                       ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 16)
  ret void
}
