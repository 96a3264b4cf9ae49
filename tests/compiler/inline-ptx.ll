; Each asm statement becomes a function. Once those are inlined, the carry flag is an ordinary value.
; RUN: %opt --passes=inline-ptx | FileCheck %s --implicit-check-not=' asm '
; RUN: %opt --passes=inline-ptx,inline,ptx-registers | FileCheck %s --check-prefix=CARRY --implicit-check-not='call '
; CHECK: %low = call i32 @asm(i32 %a, i32 %b)
; CHECK: call void @__heddle_set_register(i32 1,
; CHECK: call i64 @__heddle_get_register(i32 1)
; CARRY: [[LOW:%.*]] = add i32 %a, %b
; CARRY: icmp ult i32 [[LOW]], %a
define void @kernel(i32 %a, i32 %b, ptr %out) {
  %low = call i32 asm sideeffect "add.cc.u32 $0, $1, $2;", "=r,r,r"(i32 %a, i32 %b)
  %high = call i32 asm sideeffect "addc.u32 $0, 0, 0;", "=r"()
  store i32 %high, ptr %out
  ret void
}
