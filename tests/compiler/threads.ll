; On fibers, a warp keeps step at volatile accesses, and primitives read the thread or call the runtime.
; RUN: %opt --passes=classify,switch-points | FileCheck %s --check-prefix=SITES
; RUN: %opt --passes=classify,switch-points,threads,export | FileCheck %s
; SITES: call i32 @__heddle_converge(i32 0)
; SITES-NEXT: store volatile
; CHECK: fiber executor, because
; CHECK: @heddle_kernel = constant {{.*}} { ptr null, ptr @heddle.run_thread,
; CHECK: define internal void @kernel(ptr %out, ptr
; CHECK-NOT: call {{.*}}@__heddle_
declare i32 @__heddle_thread_x()
declare void @__heddle_barrier()
define void @kernel(ptr %out) {
  %x = call i32 @__heddle_thread_x()
  store volatile i32 %x, ptr %out
  call void @__heddle_barrier()
  ret void
}
