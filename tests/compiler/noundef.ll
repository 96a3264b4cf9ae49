; A value that was never set may be passed and returned. The launch sets every parameter of the kernel.
; RUN: %opt --passes=drop-noundef | FileCheck %s
; RUN: %nvptx=drop-noundef | FileCheck %s
; CHECK: define internal i32 @pass_on(i32 %x)
; CHECK: @kernel(i32 noundef %x)
; CHECK-NEXT: call i32 @pass_on(i32 %x)
define internal noundef i32 @pass_on(i32 noundef %x) {
  ret i32 %x
}
define ptx_kernel void @kernel(i32 noundef %x) {
  call noundef i32 @pass_on(i32 noundef %x)
  ret void
}
