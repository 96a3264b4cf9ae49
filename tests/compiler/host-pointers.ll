; Only an access through an argument that points to the host's memory is tested.
; RUN: %opt --passes=host-pointers --host-pointers=2 | FileCheck %s
; RUN: %opt --passes=host-pointers | FileCheck %s --check-prefix=NONE
; CHECK: kernel follows argument 2 (host)
; CHECK: br i1 {{.*}}, label %near, label
; CHECK: near:
; CHECK-NEXT: call void @__heddle_check_address(ptr %at,
; CHECK: %x = load i32, ptr %at
; CHECK-NEXT: store i32 %x, ptr %device
; NONE-NOT: check_address
define void @kernel(ptr %device, ptr %host, i64 %i) {
  %at = getelementptr i32, ptr %host, i64 %i
  %x = load i32, ptr %at
  store i32 %x, ptr %device
  ret void
}
