; An index that may wrap stays contiguous: by promotion where it has nsw, as a near step in shared memory, and otherwise
; as a masked step, unless an allocation may be large enough to span the wrap.
; RUN: %opt --passes=%widen --block=16,1,1 | FileCheck %s --implicit-check-not=gather
; RUN: %opt --passes=%widen --block=16,1,1 --span-bits=34 | FileCheck %s --check-prefix=LARGE
; RUN: %opt --passes=classify,prepare,layout,structure,shapes --block=16,1,1 | FileCheck %s --check-prefix=STEPS
; CHECK: vector executor
; LARGE: a load is a gather wherever a test finds it is not contiguous
; LARGE-NOT: a load is a gather
; STEPS: add i64
; STEPS: %a = load
; STEPS: !heddle.masked
; STEPS-NEXT: %b = load
; STEPS: !heddle.near
; STEPS-NEXT: %c = load
declare i32 @__heddle_thread_x()
declare ptr @__heddle_shared()
define void @kernel(ptr %data, ptr %out, i32 %n) {
  %t = call i32 @__heddle_thread_x()
  %signed = add nsw i32 %t, %n
  %a.at = getelementptr i32, ptr %data, i32 %signed
  %a = load i32, ptr %a.at
  %wrapping = add i32 %t, %n
  %long = zext i32 %wrapping to i64
  %b.at = getelementptr i32, ptr %data, i64 %long
  %b = load i32, ptr %b.at
  %shared = call ptr @__heddle_shared()
  %c.at = getelementptr i32, ptr %shared, i64 %long
  %c = load i32, ptr %c.at
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %sum, ptr %to
  ret void
}
