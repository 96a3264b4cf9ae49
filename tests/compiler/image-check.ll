; What no launch could run is an error when the image is made. What only a GPU can run is a warning.
; RUN: not %compile pack %s -o %t.image 2>&1 | FileCheck %s
; CHECK: error: undefined device function 'missing()'
; CHECK: error: the instruction frobnicate is unknown
; CHECK: warning: this will not run on the CPU: only a GPU has setmaxnreg
; Covers: check
declare void @_Z7missingv()
define ptx_kernel void @kernel() {
  call void @_Z7missingv()
  call void asm sideeffect "frobnicate;", ""()
  call void asm sideeffect "setmaxnreg.inc.sync.aligned.u32 64;", ""()
  ret void
}
