; A pass that brings back what an earlier one has ruled out is named, with the instruction. So is a misspelt pass.
; RUN: not %opt --passes=ptx-registers,inline-ptx 2>&1 | FileCheck %s
; RUN: not %opt --passes=inline,outline 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; CHECK: Heddle's pass "inline-ptx" is at fault
; CHECK-NEXT: there should be no exit or persistent register of PTX after "ptx-registers":
; CHECK-NEXT: call void @__heddle_exit()
; UNKNOWN: there is no pass "outline"
define void @kernel() {
  call void asm sideeffect "exit;", ""()
  ret void
}
