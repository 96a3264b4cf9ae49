; Only the loaded value is kept across the barrier, at four bytes a thread. Its address is computed again, and the
; second barrier, which orders nothing, makes no third region.
; RUN: %opt --passes=classify,prepare,layout,structure,shapes,regions,print-regions --block=512,1,1 | FileCheck %s
; RUN: %opt --passes=%widen --block=512,1,1 | FileCheck %s --check-prefix=WIDE
; CHECK: {{^}}region, reads{{$}}
; CHECK-NEXT: {{^}}region, writes{{$}}
; CHECK-NEXT: kept: %x{{$}}
; CHECK-NOT: kept:
; WIDE: 2048 bytes kept across barriers
; WIDE-COUNT-2: {{^}}gangs{{[0-9]*}}:
; WIDE-NOT: {{^}}gangs
declare i32 @__heddle_thread_x()
declare void @__heddle_barrier()
define void @kernel(ptr %data) {
  %t = call i32 @__heddle_thread_x()
  %at = getelementptr float, ptr %data, i32 %t
  %x = load float, ptr %at
  call void @__heddle_barrier()
  call void @__heddle_barrier()
  %after = getelementptr float, ptr %at, i32 1
  store float %x, ptr %after
  ret void
}
