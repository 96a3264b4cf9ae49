; Only what a kernel or the host can reach stays, so an undefined name elsewhere is no error.
; RUN: %nvptx=scopes | FileCheck %s --implicit-check-not=unreached --implicit-check-not=undefined
; CHECK: @registered = dso_local addrspace(1) externally_initialized global
; CHECK: define internal void @called()
; CHECK: define ptx_kernel void @kernel()
; Covers: prune
@registered = internal addrspace(1) externally_initialized global i32 0
@unreached_variable = addrspace(1) global i32 0
declare void @undefined()
define void @unreached() {
  call void @undefined()
  ret void
}
define linkonce_odr void @called() {
  ret void
}
define linkonce_odr ptx_kernel void @kernel() {
  call void @called()
  ret void
}
