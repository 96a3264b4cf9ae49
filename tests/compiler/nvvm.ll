; NVVM IR becomes what clang would give. tests/modules/linking.cpp runs such code.
; Covers: modules,reflections,intrinsics,library,calls,functions,variables,temporaries
; RUN: %compile nvvm %s --architecture=80 --ftz=1 | FileCheck %s

; CHECK: @counter = externally_initialized global i32 0
@counter = global i32 0
@question = private constant [11 x i8] c"__CUDA_FTZ\00"

; CHECK-LABEL: define ptx_kernel void @kernel
; CHECK-SAME: #[[SETTINGS:[0-9]+]]
; CHECK-NOT: alloca
; CHECK: call i32 @__heddle_block_dim_y()
; CHECK: call void @__heddle_barrier()
; CHECK: asm "add.rz.ftz.f32 $0, $1, $2;", "=f,f,f"
; CHECK: asm sideeffect "shfl.sync.bfly.b32 $0|$1, $4, $5, $6, $2;", "=r,=b,r,r,r,r,r,~{memory}"
; CHECK: fmul contract float
; CHECK: call float @__heddle_fmodf
; CHECK: atomicrmw fadd {{.*}} monotonic
; CHECK: call i64 @identity(i64
; CHECK: store i32 1, ptr @counter
define void @kernel(float* %p, float %x) {
  %slot = alloca float
  store float %x, float* %slot
  %side = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  call void @llvm.nvvm.barrier0()
  %sum = call float @llvm.nvvm.add.rz.ftz.f(float %x, float %x)
  %pair = call {i32, i1} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 3, i32 %side, i32 1, i32 31)
  %product = fmul float %sum, %x
  %rest = frem float %product, %x
  %sine = call float @__nv_sinf(float %rest)
  %old = call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %p, float %sine)
  %same = call float* @identity(float* %p)
  %flushes = call i32 @__nvvm_reflect(i8* getelementptr ([11 x i8], [11 x i8]* @question, i32 0, i32 0))
  store i32 %flushes, i32* @counter
  ret void
}

define i64 @identity(i64 %x) {
  ret i64 %x
}

; CHECK: define internal {{.*}}float @__nv_sinf
; CHECK: attributes #[[SETTINGS]] = { convergent {{.*}}"denormal-fp-math-f32"="preserve-sign,preserve-sign" "heddle-architecture"="80"
declare float @__nv_sinf(float)
declare i32 @__nvvm_reflect(i8*)
declare void @llvm.nvvm.barrier0()
declare {i32, i1} @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
declare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)

!nvvm.annotations = !{!0}
!0 = !{void (float*, float)* @kernel, !"kernel", i32 1}
