; Each access goes where its probe says, a branch on a loaded value uses its taint, and the sites are exported.
; RUN: %opt --passes=probes,sites --probes | FileCheck %s
; CHECK: @heddle.sites = private constant {{.*}} c"\03\00\00\00
; CHECK: [[LOADED:%.*]] = call { ptr, i64 } @__heddle_probe_load(i32 0, i32 %thread{{.*}}, ptr %at, ptr %p)
; CHECK-NEXT: [[FROM:%.*]] = extractvalue { ptr, i64 } [[LOADED]], 0
; CHECK: %x = load i32, ptr [[FROM]]
; CHECK: call void @heddle.use(
; CHECK: call void @__heddle_probe_detour(i32 2,
; CHECK: call void @__heddle_probe_barrier(i32 2,
; CHECK: [[TO:%.*]] = call ptr @__heddle_probe_store(i32 1,
; CHECK-NEXT: store i32 %x, ptr [[TO]]
declare void @__heddle_barrier()
define void @kernel(ptr %p, i64 %i) {
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %wait, label %done
wait:
  call void @__heddle_barrier()
  br label %done
done:
  store i32 %x, ptr %p
  ret void
}
