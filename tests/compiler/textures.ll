; What all textures have in common is built in, and a texture's description never changes.
; RUN: %opt --passes=textures --textures=1,6 | FileCheck %s
; CHECK: %texture = inttoptr i64 %object to ptr
; CHECK-NEXT: %stored = load i32, ptr %texture, align 4, !invariant.load
; CHECK-NEXT: [[OPEN:%.*]] = and i32 %stored, -8
; CHECK-NEXT: or i32 [[OPEN]], 1
declare ptr @__heddle_open_texture(i64)
declare i32 @__heddle_texture_traits(i32)
define void @kernel(i64 %object) {
  %description = call ptr @__heddle_open_texture(i64 %object)
  %stored = load i32, ptr %description
  call i32 @__heddle_texture_traits(i32 %stored)
  ret void
}
