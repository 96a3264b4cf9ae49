; Functions of BANG C that are never active together may share NRAM; a caller and its callee may not.
; DEFINE: %{pack} = %compile pack %t.ll -o %t.image --dialect=bang --architecture=372
; RUN: sed 's/NESTED//' %s > %t.ll && %{pack}
; RUN: sed 's/NESTED/call void @first()/' %s > %t.ll && not %{pack} 2>&1 | FileCheck %s
; CHECK: error: kernel 'kernel' uses 1000000 bytes of NRAM, and mtp_372 has 786432
; Covers: on-chip-sizes
@_ZZ5firstE1a = internal addrspace(3) global [500000 x i8] undef, section "bang.nram"
@_ZZ6secondE1a = internal addrspace(3) global [500000 x i8] undef, section "bang.nram"
define void @first() {
  store i8 0, ptr addrspace(3) @_ZZ5firstE1a
  ret void
}
define void @second() {
  store i8 0, ptr addrspace(3) @_ZZ6secondE1a
  NESTED
  ret void
}
define ptx_kernel void @kernel() section "bang.kernel" {
  call void @first()
  call void @second()
  ret void
}
