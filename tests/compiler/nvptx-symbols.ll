; A managed variable is reached through a constant that holds its address, and one that is only const is global.
; RUN: %nvptx=symbols | FileCheck %s
; CHECK-DAG: @dynamic = external addrspace(3) global [0 x i8], align 16
; CHECK-DAG: @table = internal addrspace(1) constant i32 7
; CHECK-DAG: @total = addrspace(4) externally_initialized global ptr addrspace(1) null
; CHECK: [[TOTAL:%.*]] = load ptr addrspace(1), ptr addrspace(4) @total
; CHECK: store i32 %x, ptr addrspace(1) [[TOTAL]]
@total = addrspace(1) externally_initialized global i32 0
@table = internal addrspace(4) constant i32 7
@dynamic = external addrspace(3) global [0 x i8]
@note = private constant [15 x i8] c"heddle.managed\00"
@llvm.global.annotations = appending global [1 x {ptr addrspace(1), ptr}] [{ptr addrspace(1), ptr} {ptr addrspace(1) @total, ptr @note}]
define ptx_kernel void @kernel() {
  %x = load i32, ptr addrspace(4) @table
  store i32 %x, ptr addrspace(1) @total
  store i32 %x, ptr addrspace(3) @dynamic
  ret void
}
