; A bool parameter that chooses between masks is widened in the kernel's entry.
; RUN: %opt --passes=lane-masks --cpu=x86-64-v3 | FileCheck %s
; CHECK: entry:
; CHECK-NEXT: sext i1 %writes to i32
; CHECK: later:
; CHECK: and <8 x i32>
define void @kernel(ptr %data, i1 %writes) {
entry:
  %x = load <8 x i32>, ptr %data
  br label %later
later:
  %small = icmp slt <8 x i32> %x, splat (i32 100)
  %both = select i1 %writes, <8 x i1> %small, <8 x i1> zeroinitializer
  %chosen = select <8 x i1> %both, <8 x i32> %x, <8 x i32> zeroinitializer
  store <8 x i32> %chosen, ptr %data
  ret void
}
